/** Starts Swagger UI at /docs. */

declare const SwaggerUIBundle: (options: object) => void;

const spec = (await (await fetch("openapi.json")).json()) as object;

SwaggerUIBundle({
  dom_id: "#docs",
  // Only the browser knows the prefix that a proxy has put in front.
  spec: { ...spec, servers: [{ url: new URL(".", location.href).href.slice(0, -1) }] },
  validatorUrl: null,
});

export {};
