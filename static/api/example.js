// Drives a built-in example through the JavaScript API, and lists what it hears.

import { load } from './jms-sandbox.js';

const MOST_LINES = 12;

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * @param {(string | number)[]} cells
 * @returns {HTMLTableRowElement}
 */
function row(cells) {
  const row = document.createElement('tr');
  for (const cell of cells) row.insertCell().textContent = String(cell);
  return row;
}

/** @param {import('./jms-sandbox.js').SandboxEvent} event */
function words(event) {
  switch (event.type) {
    case 'sent':
      return `${event.client} sent “${event.message.text}” to ${event.destination}`;
    case 'acknowledged':
      return `${event.client} finished “${event.message.text}”`;
    case 'server':
      return `${event.server} is now ${event.state}`;
    default:
      return null;
  }
}

const [api, scenario] = await Promise.all([load(), fetch('../examples/load-balancing.yaml').then((response) => response.text())]);
const sandbox = api.create(scenario);

sandbox.subscribe((event) => {
  const text = words(event);
  if (text) element('events').prepend(row([event.atMs, event.type, text]));
  element('events').children[MOST_LINES]?.remove();
});

function show() {
  const members = Object.entries(sandbox.report().destinations);
  element('members').replaceChildren(...members.map(([name, member]) => row([name, member.running ? 'running' : 'down', member.received])));
  element('status').textContent = `The clock is at ${sandbox.timeMs()} ms.`;
}

const actions = {
  step: () => sandbox.step(),
  advance: () => sandbox.advance(1000),
  crash: () => sandbox.apply({ do: 'crash', server: 'ms2' }),
  start: () => sandbox.apply({ do: 'start', server: 'ms2' }),
};
for (const [id, action] of Object.entries(actions)) {
  element(id).removeAttribute('disabled');
  element(id).addEventListener('click', () => {
    action();
    show();
  });
}
show();
