import { runAfter } from "../state/runs";
import { keep } from "../state/storage";
import { token } from "../state/store";

export function TokenForm() {
  const submit = (event: SubmitEvent) => {
    event.preventDefault();
    token.value = (new FormData(event.target as HTMLFormElement).get("token") as string).trim();
    keep("sessionStorage", "token", token.value);
    runAfter(0);
  };
  return (
    <form class="token" onSubmit={submit}>
      <input
        type="password"
        name="token"
        aria-label="Token"
        placeholder="Token"
        autocomplete="off"
        required
        pattern="[ -~]+"
        title="A token is ASCII text."
      />
      <button class="primary">Use token</button>
    </form>
  );
}
