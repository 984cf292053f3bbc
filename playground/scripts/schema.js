// Writes src/api/schema.d.ts from the service's OpenAPI document. It is not committed, so a change
// to the API that the page does not follow fails the type check.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import openapiTS, { astToString } from "openapi-typescript";

const program = `
import json
from transformd.service.http.app import create_app
from transformd.service.settings import Settings
print(json.dumps(create_app(Settings()).openapi()))`;

const document = JSON.parse(execFileSync("python", ["-c", program], { encoding: "utf8" }));
// An answer has every field, those with a default too.
for (const [name, schema] of Object.entries(document.components.schemas))
  if (schema.properties && !name.endsWith("Request"))
    schema.required = Object.keys(schema.properties);
const types = await openapiTS({ ...document, paths: {} }, { defaultNonNullable: false });
writeFileSync("src/api/schema.d.ts", astToString(types));
