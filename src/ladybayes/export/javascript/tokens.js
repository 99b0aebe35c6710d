// Cutting a text into tokens, as data/words.py and data/tokens.py do. What each character does to a
// word comes from Python's Unicode tables, since every runtime has its own version of them.

const [BREAKS, EXTENDS, MARKS, STANDS_ALONE, IS_SKIPPED] = [0, 1, 2, 3, 4];
const WORD_COUNTS = 2;
const GRAIN = 2 ** -24;

function roleOf(text, { roleEnds, roles }) {
  return roles[countBelow(roleEnds, text.codePointAt(0))];
}

function splitWords(text, letters) {
  const words = [];
  let previous = BREAKS;
  for (const letter of text.normalize("NFKD")) {
    const role = roleOf(letter, letters);
    if (role === STANDS_ALONE || (role === EXTENDS && previous !== EXTENDS)) words.push([]);
    if (role !== MARKS && role !== IS_SKIPPED) previous = role;
    if (role !== IS_SKIPPED && previous !== BREAKS) words.at(-1).push(letter);
  }
  const fold = (letter) => letters.folds[letter] ?? letter.toLowerCase();
  return words.map((word) =>
    word.slice(0, letters.longest).map(fold).join("").replaceAll("i\u0307", "i").normalize("NFC"),
  );
}

// A Map from each of the text's tokens to its worth.
function tokenize(text, tokenizer, letters) {
  const words = splitWords(text, letters);
  const worths = new Map();
  if (tokenizer === WORD_COUNTS) {
    for (const word of words) worths.set(word, (worths.get(word) ?? 0) + 1);
    return worths;
  }
  const alone = words.map((word) => roleOf(word, letters) === STANDS_ALONE);
  const pairs = words
    .slice(1)
    .map((word, at) => words[at] + (alone[at] && alone[at + 1] ? "" : " ") + word);
  const tokens = new Set([...words, ...pairs]);
  const worth = Math.round(tokens.size ** -0.5 / GRAIN) * GRAIN;
  for (const token of tokens) worths.set(token, worth);
  return worths;
}
