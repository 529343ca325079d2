// Starts the page. It is a file, and not Trunk's inline script, so that the Content-Security-Policy can forbid those.
import { startInParts } from './parts.js';

const { js = '', wasm = '', rest } = /** @type {HTMLElement} */ (document.querySelector('script[data-wasm]')).dataset;

/** @type {(error: unknown) => never} */
function fail(error) {
  const textContent = `JMS Sandbox could not be loaded. Reload to try again. (${error})`;
  document.body.replaceChildren(Object.assign(document.createElement('p'), { className: 'opening', textContent }));
  throw error;
}

try {
  const glue = await import(new URL(js, document.baseURI).href);
  await (rest ? startInParts(glue, { first: wasm, rest }, fail) : glue.default({ module_or_path: wasm }));
} catch (error) {
  fail(error);
}

// An embed leaves nothing behind in its visitor's browser. Without the worker, the page only cannot open offline.
if (window === window.top) navigator.serviceWorker?.register('offline.js').catch(() => {});
