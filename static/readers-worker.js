// A worker that fetches the readers, has them answer one request, and ends. src/web/interop/readers.rs starts it.
// It replies with the answer, or else with whether the readers had started.

/** @typedef {[module: string, request: string, listings: string[], contents: Uint8Array[]]} Question */

addEventListener('message', async (/** @type {MessageEvent<Question>} */ { data: [module, ...question] }) => {
  let hasStarted = false;
  try {
    const [glue, wasm] = ['.js', '_bg.wasm'].map((ending) => new URL(`../${module}${ending}`, location.href));
    const [readers, response] = await Promise.all([import(glue.href), fetch(wasm)]);
    await readers.default({ module_or_path: response });
    hasStarted = true;
    postMessage(readers.answer(...question));
  } catch {
    postMessage(hasStarted);
  }
});
