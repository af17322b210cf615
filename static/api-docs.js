const docs = document.getElementById("docs");

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

// Swagger UI's own layout brings a second <main> and title, and puts a link inside each button.
function withinOurPage({ React: { createElement: element } }) {
  function Layout({ getComponent, specSelectors }) {
    const part = (name, props) => element(getComponent(name, true), props);
    const parts = () => [
      part("SvgAssets"),
      part("Markdown", { source: specSelectors.info().get("description") }),
      part("AuthorizeBtnContainer"),
      element("h2", null, "Endpoints"),
      part("operations"),
    ];
    const loaded = specSelectors.loadingStatus() === "success";
    return element("div", { className: "swagger-ui" }, part("errors"), ...(loaded ? parts() : []));
  }
  return { components: { Layout, DeepLink: ({ text }) => element("span", null, text) } };
}

SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  plugins: [withinOurPage],
  layout: "Layout",
  deepLinking: true,
  // Swagger UI would otherwise send the schema's address to its makers' validator.
  validatorUrl: null,
});
