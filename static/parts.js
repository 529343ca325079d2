// The WebAssembly comes in two parts (see scripts/split), so that a first visit runs before it has all of it.
// In the first part, each function of the second is a placeholder in a table. Instantiating the second replaces them.
import { holdInput } from './gate.js';

/** On a fast network the second part is there this soon, and no input need be held. */
const GRACE_MS = 300;
const RETRY_MS = 2000;

/**
 * @typedef {object} Glue the steps of wasm-bindgen's start
 * @property {() => WebAssembly.Imports} imports
 * @property {(file: Response, imports: WebAssembly.Imports) => Promise<WebAssembly.WebAssemblyInstantiatedSource>} load
 * @property {(instance: WebAssembly.Instance, module: WebAssembly.Module) => void} run
 */

/** A link or a stored workspace may need any function at once. So may a browser that will not say what it stores. */
const isFirstVisit = async () => !location.hash && !location.search && (await indexedDB.databases()).length === 0;

/**
 * A placeholder cannot await. A blocking request gives only text, and this charset keeps each byte in a letter's low half.
 * @param {string} url
 * @returns {WebAssembly.Module}
 */
function compileAtOnce(url) {
  const request = new XMLHttpRequest();
  request.open('GET', url, false);
  request.overrideMimeType('text/plain; charset=x-user-defined');
  request.send();
  if (request.status !== 200) throw new Error(`${url} gave status ${request.status}`);
  const text = request.responseText;
  return new WebAssembly.Module(new Uint8Array(text.length).map((_, index) => text.charCodeAt(index)));
}

/** @type {(ms: number) => Promise<void>} */
const pause = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Runs the page, and resolves when it has both parts.
 * @param {Glue} glue
 * @param {{ first: string, rest: string }} urls
 * @param {(error: unknown) => never} fail for a function that is needed and cannot be had
 */
export async function startInParts({ imports, load, run }, urls, fail) {
  /** @type {unknown} */
  let failure;
  /** @type {(slot: string) => (...given: unknown[]) => unknown} */
  const standIn = (slot) => (...given) => {
    try {
      if (failure) throw failure;
      new WebAssembly.Instance(compileAtOnce(urls.rest), { primary });
    } catch (error) {
      fail(failure = error);
    }
    // wasm-split adds its table last.
    return Object.values(primary).findLast((it) => it instanceof WebAssembly.Table)?.get(Number(slot))(...given);
  };
  const placeholder = new Proxy({}, { get: (_, slot) => standIn(String(slot)) });
  const loading = fetch(urls.first).then((file) => load(file, { ...imports(), placeholder }));
  const early = (await isFirstVisit().catch(() => false)) ? undefined : fetch(urls.rest);
  const { instance, module } = await loading;
  const primary = instance.exports;
  if (early) {
    await load(await early, { primary });
    return run(instance, module);
  }

  const loadRest = () => fetch(urls.rest).then((file) => load(file, { primary })).then(() => true, () => false);
  let attempt = loadRest();
  if (await Promise.race([attempt, pause(GRACE_MS)])) return run(instance, module);
  const gate = holdInput();
  gate.explain('JMS Sandbox is still loading. It will answer in a moment.');
  run(instance, module);
  while (!(await attempt) && !failure) {
    gate.explain('JMS Sandbox has not finished loading, and keeps trying. Check the connection.');
    attempt = pause(RETRY_MS).then(loadRest);
  }
  gate.open();
}
