/** Starts Swagger UI at /docs. */

declare const SwaggerUIBundle: (options: object) => void;

interface Request {
  hasIn(path: string[]): boolean;
  setIn(path: string[], value: string): Request;
}

interface System {
  React: { createElement(component: unknown, props: object): unknown };
}

const TOKEN = ["headers", "Authorization"];

/** A curl command is there to be pasted, into a chat too. */
const curl =
  (Original: unknown, { React }: System) =>
  (props: { request: Request }) => {
    const { request } = props;
    const shown = request.hasIn(TOKEN) ? request.setIn(TOKEN, "Bearer YOUR_TOKEN") : request;
    return React.createElement(Original, { ...props, request: shown });
  };

const spec = (await (await fetch("openapi.json")).json()) as object;

SwaggerUIBundle({
  dom_id: "#docs",
  // Only the browser knows the prefix that a proxy has put in front.
  spec: { ...spec, servers: [{ url: new URL(".", location.href).href.slice(0, -1) }] },
  validatorUrl: null,
  plugins: [{ wrapComponents: { curl } }],
});

export {};
