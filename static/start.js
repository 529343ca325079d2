// Starts the page. It is a file, and not Trunk's inline script, so that the Content-Security-Policy can forbid those.
const { js = '', wasm = '' } = /** @type {HTMLElement} */ (document.querySelector('script[data-wasm]')).dataset;
const loading = /** @type {HTMLElement} */ (document.querySelector('.loading'));
const bar = /** @type {HTMLProgressElement} */ (loading.querySelector('progress'));
const status = /** @type {HTMLElement} */ (loading.querySelector('[role=status]'));

/** @returns {Promise<Response>} */
async function fetchModule() {
  const response = await fetch(wasm);
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  // The browser compiles the response itself as it arrives, and keeps that code for the next visit.
  const count = new WritableStream({ write: (/** @type {Uint8Array} */ chunk) => void (bar.value += chunk.length) });
  response.clone().body?.pipeTo(count).catch(() => {});
  return response;
}

try {
  const [glue, response] = await Promise.all([import(new URL(js, document.baseURI).href), fetchModule()]);
  await glue.default({ module_or_path: response });
  window.jmsSandbox = glue.api();
  dispatchEvent(new Event('jmssandboxready'));
  if (location.hash !== '#api') glue.showPage();
  loading.remove();
} catch (error) {
  bar.hidden = true;
  status.textContent = `JMS Sandbox could not be loaded. Reload to try again. (${error})`;
  document.body.replaceChildren(loading);
  throw error;
}

// An embed leaves nothing behind in its visitor's browser. Without the worker, the page only cannot open offline.
if (window === window.top) navigator.serviceWorker?.register('offline.js').catch(() => {});

export {};
