const { schema, csrf } = document.getElementById("api").dataset;
SwaggerUIBundle({
  dom_id: "#api",
  url: schema,
  validatorUrl: null,
  defaultModelsExpandDepth: -1,
  requestInterceptor: (request) => ({ ...request, headers: { ...request.headers, "X-CSRFToken": csrf } }),
});
