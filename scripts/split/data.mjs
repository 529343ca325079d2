// wasm-split leaves all constant data in the first part. This moves the largest that a first visit never reads.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import path from 'node:path';

/** @typedef {{ address: number, bytes: Buffer }} Segment */

const [HEADER_BYTES, DATA_COUNT_SECTION, DATA_SECTION, I32_CONST, END] = [8, 12, 11, 0x41, 0x0b];
/** A shorter table could be the same as a constant of other code, and share its place. */
const LEAST_TABLE_BYTES = 1000;

/**
 * The tables of the East Asian text encodings, as they lie in memory. Only the decoding of a file reads them, and the
 * code that opens a file is in the second part too.
 * @returns {Buffer[]}
 */
export function encodingTables() {
  const query = ['metadata', '--format-version=1', '--locked', '--offline'];
  /** @type {{ packages: { name: string, manifest_path: string }[] }} */
  const { packages } = JSON.parse(execFileSync('cargo', query, { encoding: 'utf8', maxBuffer: Infinity }));
  const manifest = String(packages.find(({ name }) => name === 'encoding_rs')?.manifest_path);
  const tables = readFileSync(path.join(manifest, '../src/data.rs'), 'utf8').matchAll(/static \w+: \[u16; \d+\] = \[([^\]]+)\]/g);
  return [...tables]
    .map(([, numbers]) => Buffer.from(Uint16Array.from(numbers.match(/\w+/g) ?? [], Number).buffer))
    .filter((table) => table.length >= LEAST_TABLE_BYTES);
}

/** @type {(bytes: Buffer, start: number) => { at: number, number: () => number, take: (length: number) => Buffer }} */
const reader = (bytes, start) => ({
  at: start,
  number() {
    const byte = bytes[this.at++];
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  },
  take(length) {
    return bytes.subarray(this.at, (this.at += length));
  },
});

/**
 * LEB128, in a form that means the same signed and unsigned.
 * @type {(number: number) => number[]}
 */
const leb = (number) => (number < 64 ? [number] : [(number & 127) | 128, ...leb(number >> 7)]);

/**
 * @param {Buffer} module
 * @returns {{ others: Buffer[], segments: Segment[] }} its data, and all else in it
 */
function takeApart(module) {
  const [input, others, segments] = [reader(module, HEADER_BYTES), [module.subarray(0, HEADER_BYTES)], /** @type {Segment[]} */ ([])];
  while (input.at < module.length) {
    const [start, id, section] = [input.at, input.number(), reader(input.take(input.number()), 0)];
    if (id !== DATA_SECTION && id !== DATA_COUNT_SECTION) others.push(module.subarray(start, input.at));
    for (let left = id === DATA_SECTION ? section.number() : 0; left > 0; left--) {
      const [mode, operator, address, end] = [section.number(), section.number(), section.number(), section.number()];
      assert.deepEqual([mode, operator, end], [0, I32_CONST, END], 'Every data segment must have a fixed address.');
      segments.push({ address, bytes: section.take(section.number()) });
    }
  }
  return { others, segments };
}

/** @type {(others: Buffer[], segments: Segment[]) => Buffer} */
function putTogether(others, segments) {
  const written = segments.flatMap(({ address, bytes }) => [Buffer.from([0, I32_CONST, ...leb(address), END, ...leb(bytes.length)]), bytes]);
  const section = Buffer.concat([Buffer.from(leb(segments.length)), ...written]);
  return Buffer.concat([...others, Buffer.from([DATA_SECTION, ...leb(section.length)]), section]);
}

/**
 * The constants keep their addresses, and reach memory when the second part is instantiated.
 * @type {(constants: Buffer[], first: Buffer, rest: Buffer) => [Buffer, Buffer]}
 */
export function moveData(constants, first, rest) {
  const [from, to] = [takeApart(first), takeApart(rest)];
  // Segments leave out long runs of zeros, so a constant may span several.
  const memory = Buffer.alloc(Math.max(...from.segments.map(({ address, bytes }) => address + bytes.length)));
  from.segments.forEach(({ address, bytes }) => bytes.copy(memory, address));
  const moved = constants.map((bytes) => ({ address: memory.indexOf(bytes), bytes })).filter(({ address }) => address >= 0);
  moved.forEach(({ address, bytes }) => memory.fill(0, address, address + bytes.length));
  const kept = from.segments.map(({ address, bytes }) => ({ address, bytes: memory.subarray(address, address + bytes.length) }));
  return [putTogether(from.others, kept), putTogether(to.others, [...to.segments, ...moved])];
}
