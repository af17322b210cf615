const docs = document.getElementById("docs");

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

// Swagger UI's own layout brings a second <main> and title, a link inside each button, and a dialog for the token.
function withinOurPage({ React: { createElement: element } }) {
  function Layout({ getComponent, specSelectors }) {
    const part = (name, props) => element(getComponent(name, true), props);
    const parts = () => [
      part("SvgAssets"),
      part("Markdown", { source: specSelectors.info().get("description") }),
      element("h2", null, "Endpoints"),
      part("operations"),
    ];
    const loaded = specSelectors.loadingStatus() === "success";
    return element("div", { className: "swagger-ui" }, part("errors"), ...(loaded ? parts() : []));
  }
  const DeepLink = ({ text }) => element("span", null, text), nothing = () => null;
  // Its menus and boxes have no names.
  const JsonSchemaForm = (Field) => (props) =>
    element("label", null, element("span", { className: "unseen" }, props.description), element(Field, props));
  const TextArea = (Box) => (props) => element(Box, { "aria-label": "Request body", ...props });
  return {
    components: { Layout, DeepLink, authorizeOperationBtn: nothing, CopyToClipboardBtn: nothing },
    wrapComponents: { JsonSchemaForm, TextArea },
  };
}

const token = document.getElementById("token");
SwaggerUIBundle({
  domNode: docs,
  url: docs.dataset.schema,
  plugins: [withinOurPage],
  layout: "Layout",
  deepLinking: true,
  // Several of its colours are too faint to read.
  syntaxHighlight: false,
  requestInterceptor(request) {
    if (token.value && !request.loadSpec) request.headers.Authorization = `Bearer ${token.value.trim()}`;
    return request;
  },
  // Swagger UI would otherwise send the schema's address to its makers' validator.
  validatorUrl: null,
});
