// A worker that makes the runs of a sweep or a rehearsal, or a report. src/web/lab/worker.rs starts it.

/** @type {Promise<{ carryOutTask(task: string): string }> | undefined} */
let engine;

/** @param {WebAssembly.Module} module the page's own, which is compiled already */
async function start(module) {
  const glue = await import(new URL('../engine.js', location.href).href);
  await glue.default({ module_or_path: module });
  return glue;
}

addEventListener('message', async (/** @type {MessageEvent<WebAssembly.Module | string>} */ { data }) => {
  if (typeof data !== 'string') return void (engine = start(data));
  try {
    postMessage((await engine)?.carryOutTask(data));
  } catch (error) {
    postMessage(JSON.stringify({ Failed: `A worker stopped, perhaps for lack of memory. (${error})` }));
  }
});
