const docs = document.getElementById("docs");
// Swagger UI would otherwise send the schema's address to its makers' validator.
SwaggerUIBundle({ domNode: docs, url: docs.dataset.schema, deepLinking: true, validatorUrl: null });
