/* Generated from playground/ by `make playground`. Licences: LICENSES.txt. */
var e=await(await fetch("openapi.json")).json();SwaggerUIBundle({dom_id:"#docs",spec:{...e,servers:[{url:new URL(".",location.href).href.slice(0,-1)}]},validatorUrl:null});
