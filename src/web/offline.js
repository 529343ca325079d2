// The service worker: the site opens offline after one visit. scripts/stamp-offline fills in these two for each build,
// so a new release is a new worker, which stores its own copy and then drops the old one.
const VERSION = '';
/** @type {string[]} */
const FILES = [];

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
// Several copies of the site may share an origin.
const FAMILY = `jms-sandbox ${worker.registration.scope} `;
const CACHE = FAMILY + VERSION;
const PATIENCE_MS = 3000;
// The modules and their glue have a hash in their names, so the copy is never out of date.
const NAMED_BY_CONTENT = /\/jms-sandbox-web-[^/]+$/;
// These are stored when they are first fetched, and from then on with each release.
const ON_DEMAND = `${worker.registration.scope}readers/`;

// Once the host has failed, the rest of that page load does not wait for it again.
let isHostDown = false;

const olderCaches = async () => (await caches.keys()).filter((name) => name.startsWith(FAMILY) && name !== CACHE);
const isOnDemand = (/** @type {Request} */ request) => request.url.startsWith(ON_DEMAND);

async function store() {
  const stored = await Promise.all((await olderCaches()).map(async (name) => (await caches.open(name)).keys()));
  const wereNeeded = stored.flat().some(isOnDemand);
  const requests = ['./', ...FILES].map((file) => new Request(file, { cache: 'no-cache' }));
  const cache = await caches.open(CACHE);
  await cache.addAll(requests.filter((request) => wereNeeded || !isOnDemand(request)));
  await worker.skipWaiting();
}

async function dropOlder() {
  await Promise.all((await olderCaches()).map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/** @param {Request} request */
async function fetchAndStore(request) {
  const response = await fetch(request);
  // A full disk costs only the offline copy.
  if (response.ok) await (await caches.open(CACHE)).put(request, response.clone()).catch(() => {});
  return response;
}

/**
 * The host comes first, so that an update takes effect with the next load.
 * @param {Request} request
 */
async function answer(request) {
  const copy = await caches.match(request, { cacheName: CACHE, ignoreSearch: true });
  if (!copy) return isOnDemand(request) ? fetchAndStore(request) : fetch(request, { cache: 'no-cache' });
  if (request.mode === 'navigate') isHostDown = false;
  if (isHostDown || NAMED_BY_CONTENT.test(request.url)) return copy;
  /** @type {Promise<null>} */
  const patience = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const response = await Promise.race([fetch(request, { cache: 'no-cache' }).catch(() => null), patience]);
  if (response && response.status < 500 && response.status !== 404) return response;
  isHostDown = true;
  return copy;
}

worker.addEventListener('install', (event) => event.waitUntil(store()));
worker.addEventListener('activate', (event) => event.waitUntil(dropOlder()));
worker.addEventListener('fetch', (event) => {
  if (event.request.url.startsWith(worker.registration.scope)) event.respondWith(answer(event.request));
});
