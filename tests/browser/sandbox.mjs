// Drives the workspace menu and the time bar, and looks into IndexedDB.

import { readFile } from 'node:fs/promises';

import { eventually } from './harness.mjs';

export const button = (scope, name) => scope.getByRole('button', { name, exact: true });
export const notice = (page, text) => page.getByRole('region', { name: 'Notices' }).getByText(text);
export const clock = (page) => page.getByRole('timer').textContent();
export const setSpeed = (page, speed) => page.getByLabel('Speed').selectOption(speed);

/** One server with the queue `jms/orders` and the topic `jms/news`, and whatever `rest` adds. */
export function smallScenario(name, rest = {}) {
  const on = (name) => ({ name, jndiName: `jms/${name}`, subdeployment: 'sub' });
  const module = { name: 'shop', targets: ['ms1'], subdeployments: [{ name: 'sub', targets: ['jms1'] }], queues: [on('orders')], topics: [on('news')] };
  return { name, domain: { servers: [{ name: 'ms1' }], jmsServers: [{ name: 'jms1', target: 'ms1' }], modules: [module] }, ...rest };
}

export const isOpen = (page, name) => eventually(() => button(page, 'Workspace').textContent(), name);

export async function choose(page, item) {
  await button(page, 'Workspace').click();
  await page.getByRole('menuitem', { name: item, exact: true }).click();
}

export async function pickFile(page, name, text) {
  const chooser = page.waitForEvent('filechooser');
  await choose(page, 'Open a scenario file…');
  await (await chooser).setFiles({ name, mimeType: 'text/plain', buffer: Buffer.from(text) });
}

export function dropFile(page, name, text) {
  return page.evaluate(([name, text]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent('drop', { dataTransfer, bubbles: true }));
  }, [name, text]);
}

export async function rename(page, name) {
  await choose(page, 'Rename…');
  await page.getByRole('dialog').getByLabel('Name', { exact: true }).fill(name);
  await page.keyboard.press('Enter');
}

/** As a new workspace, paused at time 0. */
export async function openScenario(page, scenario) {
  await pickFile(page, 'scenario.json', JSON.stringify(scenario));
  await isOpen(page, scenario.name);
}

/** Plays until the scenario's `untilMs` pauses it, and that is stored. */
export async function playToEnd(page) {
  await button(page, 'Play').click();
  await notice(page, "Paused at the scenario's end time").waitFor();
  await eventually(async () => (await stored(page)).run.controls.playing, false);
}

const FIGURES = ['sent', 'failed', 'waiting', 'in flight', 'stranded', 'consumed', 'expired', 'dead-lettered', 'discarded', 'lost', 'delivered twice'];

/** Every figure. The page leaves out one that has not occurred yet, which is 0 here. */
export async function ledger(page) {
  const figures = await page.getByRole('group', { name: 'Ledger' }).getByRole('button').allTextContents();
  const shown = figures.map((text) => text.match(/^(\S+) (.*)$/)).map(([, count, label]) => [label, Number(count.replaceAll(',', ''))]);
  return Object.fromEntries([...FIGURES.map((label) => [label, 0]), ...shown]);
}

export function ledgerShows(page, expected) {
  return eventually(() => ledger(page).then((figures) => Object.fromEntries(Object.keys(expected).map((label) => [label, figures[label]]))), expected);
}

/** The text of the file that `act` downloads, and its name. */
export async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent('download'), act()]);
  return { name: download.suggestedFilename(), text: await readFile(await download.path(), 'utf8') };
}

/** Every object store, as `[key, value]` pairs. */
export function dumpDatabase(page) {
  return page.evaluate(async () => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const database = await result(indexedDB.open('jms-sandbox'));
    const transaction = database.transaction(database.objectStoreNames);
    const stores = {};
    for (const name of database.objectStoreNames) {
      const keys = await result(transaction.objectStore(name).getAllKeys());
      stores[name] = (await result(transaction.objectStore(name).getAll())).map((value, index) => [keys[index], value]);
    }
    database.close();
    return stores;
  });
}

/** Keeps the page's writes waiting, as a slow disk does, until the function that it returns is called. */
export async function holdWrites(page) {
  const hold = await page.evaluateHandle(async () => {
    const database = await new Promise((resolve) => (indexedDB.open('jms-sandbox').onsuccess = ({ target }) => resolve(target.result)));
    const store = database.transaction(database.objectStoreNames, 'readwrite').objectStore('runs');
    const hold = { isOver: false };
    const keepBusy = () => (hold.isOver ? database.close() : (store.count().onsuccess = keepBusy));
    keepBusy();
    return hold;
  });
  return () => hold.evaluate((hold) => (hold.isOver = true));
}

/** What is stored for the tab's workspace. */
export async function stored(page) {
  const id = await page.evaluate(() => sessionStorage.getItem('jms-sandbox.workspace'));
  const stores = await dumpDatabase(page);
  const parsed = (store) => JSON.parse(stores[store].find(([key]) => key === id)[1]);
  const rows = (store) => stores[store].filter(([key]) => key[0] === id);
  return { id, entry: parsed('workspaces'), run: parsed('runs'), records: rows('records'), setAside: rows('setAside') };
}

/** Leaves the sandbox, puts rows into its database (making stores as needed), and comes back. */
export async function reopenWith(page, url, stores, version = 1) {
  await page.goto(`${url}static/icon.svg`);
  await page.evaluate(async ([stores, version]) => {
    const request = indexedDB.open('jms-sandbox', version);
    request.onupgradeneeded = () => {
      for (const name in stores) if (!request.result.objectStoreNames.contains(name)) request.result.createObjectStore(name);
    };
    await new Promise((resolve) => (request.onsuccess = resolve));
    const transaction = request.result.transaction(Object.keys(stores), 'readwrite');
    for (const name in stores) for (const [key, value] of stores[name]) transaction.objectStore(name).put(value, key);
    await new Promise((resolve) => (transaction.oncomplete = resolve));
    request.result.close();
  }, [stores, version]);
  await page.goto(url);
}

/** The log's lines that match a filter, message events included. */
export async function logLines(page, filter) {
  if (!(await page.getByLabel('Filter the log').isVisible())) await button(page, 'Log').click();
  await page.getByLabel('Message events').check();
  await page.getByLabel('Filter the log').fill(filter);
  return page.locator('.log-line > :last-child').allTextContents();
}
