// Reading a cell as Python does. A number is NaN if it is blank, and Infinity if it is unknown.

const SECONDS_A_DAY = 86400;
const FARTHEST_DAY = 1e7;
const SPACE = /[\t-\r\x1c- \x85\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000]/;
const PLAIN_NUMBER = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/;
const ISO_DATE =
  /^(\d{4})-(\d\d)-(\d\d)(?:[t ](\d\d):([0-5]\d)(?::([0-6]\d(?:\.\d+)?))? ?(?:z|([-+])(\d\d):?(\d\d)?)?)?$/;

// Without the white space that Python strips, which is not quite what `trim` does.
function stripped(text) {
  let [start, end] = [0, text.length];
  while (start < end && SPACE.test(text[start])) start++;
  while (start < end && SPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

// The next two give undefined for a cell that is of another kind.
function readNumber(cell, blanks) {
  if (["number", "boolean", "bigint"].includes(typeof cell)) return Number(cell);
  if (typeof cell !== "string") return undefined;
  if (PLAIN_NUMBER.test(cell)) return Number(cell);
  const text = stripped(cell.normalize("NFKC")).toLowerCase();
  if (blanks.includes(text)) return NaN;
  if (/^[-+]?inf(inity)?$/.test(text)) return Infinity;
  return PLAIN_NUMBER.test(text) ? Number(text) : undefined;
}

// In days since 1970. A time with no zone is in UTC, where `Date.parse` would take it as local.
function readDate(cell, blanks) {
  if (cell instanceof Date) return isNaN(cell) ? undefined : cell / (1000 * SECONDS_A_DAY);
  if (typeof cell !== "string") return undefined;
  const text = stripped(cell).toLowerCase();
  if (blanks.includes(text)) return NaN;
  const fields = ISO_DATE.exec(text);
  if (!fields) return undefined;
  const [, year, month, day, hour, minute, second, , zoneHour, zoneMinute] = fields.map((field) =>
    Number(field ?? 0),
  );
  const midnight = new Date(0);
  midnight.setUTCFullYear(year, month - 1, day);
  if (midnight.getUTCMonth() !== month - 1 || hour > 24) return undefined;
  const zone = (fields[7] === "-" ? -1 : 1) * (60 * zoneHour + zoneMinute);
  const microseconds = Math.round((60 * hour + minute - zone) * 6e7 + second * 1e6);
  return (1000 * midnight + microseconds) / (1e6 * SECONDS_A_DAY);
}

function calendarPart(days, part) {
  if (!(Math.abs(days) <= FARTHEST_DAY)) return days * Infinity;
  const moment = new Date(1000 * Math.floor(days * SECONDS_A_DAY + 0.5));
  if (part === "weekday") return (moment.getUTCDay() + 6) % 7;
  return part === "hour" ? moment.getUTCHours() : moment.getUTCMonth() + 1;
}

// A cell as Python would write it.
function spelled(cell) {
  if (cell instanceof Date) {
    const moment = new Date(1000 * Math.round(cell / 1000)).toISOString().slice(0, 19);
    return moment.replace("T00:00:00", "").replace("T", " ");
  }
  if (typeof cell !== "number") return String(cell);
  const size = Math.abs(cell);
  if (size === Infinity) return cell > 0 ? "inf" : "-inf";
  if (Number.isInteger(cell) && size < 1e18) return String(BigInt(cell));
  if (size >= 1e-4 && size < 1e16) return String(cell);
  return cell.toExponential().replace(/e[-+](?=\d$)/, "$&0");
}

// As `category_name` in data/names.py.
function categoryName(cell) {
  const text = stripped(spelled(cell)).normalize("NFC").replaceAll("\xa0", " ");
  if (/^(-?(0|[1-9]\d{0,14})\.0|-?\d(\.\d+)?e\+1[67])$/.test(text)) return spelled(Number(text));
  return /^(true|false|yes|no)$/i.test(text) ? text.toLowerCase() : text;
}

// As `Levels.cell_of` in scoring/axes.py. The last cell of an axis is UNSEEN.
function categoryCell(levels, name) {
  const isNumeral = () => /^-?\d{1,15}(\.\d{1,40})?([eE][-+]?[0-2]?\d{1,2})?$/.test(name);
  const find = ({ hashes, cells }, text) => cells[placeOf(hashes, text)];
  if (name === undefined) return levels.size - 1;
  return (
    find(levels.places, name) ??
    find(levels.folded, name.toLowerCase()) ??
    (isNumeral() ? find(levels.byValue, spelled(Number(name))) : undefined) ??
    levels.size - 1
  );
}

function binCell({ edges, part, known, size }, number) {
  const value = part ? calendarPart(number, part) : number;
  if (Number.isNaN(value)) return size - 2;
  return value >= known[0] && value <= known[1] ? countBelow(edges, value) : size - 1;
}
