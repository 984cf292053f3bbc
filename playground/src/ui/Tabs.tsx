interface Props<Id> {
  label: string;
  tabs: { id: Id; title: string; hasContent?: boolean }[];
  current: Id;
  onChoose: (id: Id) => void;
}

export function Tabs<Id extends string>({ label, tabs, current, onChoose }: Props<Id>) {
  const onKeyDown = (event: KeyboardEvent) => {
    const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!move) return;
    const next = (tabs.findIndex(({ id }) => id === current) + move + tabs.length) % tabs.length;
    const tab = (event.currentTarget as HTMLElement).children[next] as HTMLElement;
    tab.focus();
    tab.click();
  };
  return (
    <div class="tabs" role="tablist" aria-label={label} onKeyDown={onKeyDown}>
      {tabs.map(({ id, title, hasContent }) => (
        <button
          key={id}
          role="tab"
          class={hasContent ? "has-content" : undefined}
          aria-selected={id === current}
          tabIndex={id === current ? 0 : -1}
          onClick={() => onChoose(id)}
        >
          {title}
        </button>
      ))}
    </div>
  );
}
