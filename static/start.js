// Starts the page. It is a file, and not Trunk's inline script, so that the Content-Security-Policy can forbid those.

const { js = '', wasm = '' } = /** @type {HTMLElement} */ (document.querySelector('script[data-wasm]')).dataset;

try {
  const { default: start } = await import(new URL(js, document.baseURI).href);
  await start({ module_or_path: new URL(wasm, document.baseURI) });
} catch (error) {
  const textContent = `JMS Sandbox could not start. Reload to try again. (${error})`;
  document.body.replaceChildren(Object.assign(document.createElement('p'), { className: 'opening', textContent }));
  throw error;
}

// An embed leaves nothing behind in its visitor's browser. Without the worker, the page only cannot open offline.
if (window === window.top) navigator.serviceWorker?.register('offline.js').catch(() => {});

export {};
