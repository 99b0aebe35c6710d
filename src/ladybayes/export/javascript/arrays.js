// The arrays of numbers and of hashed names that arrays.py writes.

// A copy of the data in which each packed array or table has become a Float64Array.
function unpacked(data) {
  if (data === null || typeof data !== "object") return data;
  if (Array.isArray(data)) return data.map(unpacked);
  if ("base64" in data) return decoded(data.base64);
  const copy = Object.fromEntries(Object.entries(data).map(([key, own]) => [key, unpacked(own)]));
  return "usual" in copy ? filled(copy) : copy;
}

function decoded(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Float64Array(bytes.buffer);
}

function filled({ size, usual, places, values }) {
  const table = new Float64Array(size);
  for (let start = 0; start < size; start += usual.length) table.set(usual, start);
  places.forEach((place, at) => (table[place] = values[at]));
  return table;
}

function countBelow(sorted, value) {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

// Where a text's hash lies among sorted ones, or -1.
function placeOf(hashes, text) {
  let [high, low] = [text.length, text.length];
  for (let at = 0; at < text.length; at++) {
    high = Math.imul(high ^ text.charCodeAt(at), 0x85ebca6b);
    high ^= high >>> 15;
    low = Math.imul(low + high, 0xc2b2ae35);
    low ^= low >>> 13;
  }
  const hash = (high >>> 11) * 2 ** 32 + (low >>> 0);
  const place = countBelow(hashes, hash);
  return hashes[place] === hash ? place : -1;
}
