import { render } from "preact";
import { LocationProvider } from "preact-iso/router";
import { signIn } from "./data/api";
import { App } from "./shell/app";

await signIn();
render(
  <LocationProvider>
    <App />
  </LocationProvider>,
  document.body,
);
