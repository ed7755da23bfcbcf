// The part of Luxon's DateTime that workflows use, in English. An import makes a gap of the rest.

const MONTHS = "January February March April May June July August September October November December".split(" ");
const WEEKDAYS = "Monday Tuesday Wednesday Thursday Friday Saturday Sunday".split(" ");
const FIELDS = ["year", "month", "day", "hour", "minute", "second", "millisecond"];
const DAY_MS = 864e5;
const UNIT_MS = { year: 365 * DAY_MS, quarter: 91 * DAY_MS, month: 30 * DAY_MS, week: 7 * DAY_MS, day: DAY_MS, hour: 36e5, minute: 6e4, second: 1e3, millisecond: 1 };
const ISO = /^(\d{4})(?:-?(\d\d)(?:-?(\d\d))?)?(?:T(\d\d)(?::?(\d\d)(?::?(\d\d)(?:[.,](\d+))?)?)?(Z|[+-]\d\d(?::?\d\d)?)?)?$/;
const FORMAT_PIECES = /'[^']*'|(.)\1*/gs;
const PRESETS = { D: "M/d/y", DD: "MMM d, y", DDD: "MMMM d, y", DDDD: "EEEE, MMMM d, y", t: "h:mm a", tt: "h:mm:ss a", T: "HH:mm", TT: "HH:mm:ss", f: "D, t", ff: "DD, t", F: "D, tt", FF: "DD, tt" };

const padded = (number, width) => String(number).padStart(width, "0");
const ownZone = () => step.context?.timezone ?? "utc";

function unitOf(name) {
  const unit = { ms: "millisecond", sec: "second", secs: "second", min: "minute", mins: "minute", hr: "hour", hrs: "hour" }[name] ?? String(name).toLowerCase().replace(/s$/, "");
  return unit in UNIT_MS ? unit : fail(`"${name}" is not a unit of time.`);
}

function offsetAt(zone, ms) {
  const fixed = /^(?:utc|gmt|z|etc\/utc)?(?:([+-])(\d\d?):?(\d\d)?)?$/i.exec(zone);
  if (fixed) return (fixed[1] === "-" ? -1 : 1) * (60 * (fixed[2] ?? 0) + Number(fixed[3] ?? 0));
  const changes = step.zones[zone]?.length ? step.zones[zone] : fail(`The time zone "${zone}" is not known here. Write its name in the expression itself.`);
  return (changes.findLast(([second]) => second * 1000 <= ms) ?? changes[0])[1];
}

/** A time that the clocks skip moves on by as much. */
function fromWallClock([year, month, ...rest], zone, guess = offsetAt(zone, Date.now())) {
  const wall = Date.UTC(year, month - 1, ...rest);
  const first = offsetAt(zone, wall - guess * 6e4);
  const second = offsetAt(zone, wall - first * 6e4);
  return new DateTime(wall - Math.min(first, second) * 6e4, zone);
}

class Duration {
  constructor(values) { this.values = values; }
  toObject() { return { ...this.values }; }
  toMillis() { return Object.entries(this.values).reduce((sum, [unit, amount]) => sum + amount * UNIT_MS[unitOf(unit)], 0); }
  valueOf() { return this.toMillis(); }
  as(unit) { return this.toMillis() / UNIT_MS[unitOf(unit)]; }
  toJSON() { return fail("A duration cannot be passed on. Take one of its units, such as .days."); }
  toString() { return this.toJSON(); }
}
for (const unit of Object.keys(UNIT_MS)) Object.defineProperty(Duration.prototype, `${unit}s`, { get() { return this.values[`${unit}s`] ?? 0; } });

class DateTime {
  constructor(ts, zone = ownZone()) {
    const offset = offsetAt(zone, ts);
    const wall = new Date(ts + offset * 6e4);
    const parts = ["FullYear", "Month", "Date", "Hours", "Minutes", "Seconds", "Milliseconds"].map((part) => wall[`getUTC${part}`]() + (part === "Month"));
    const weekday = wall.getUTCDay() || 7;
    const dayOfYear = (date) => Math.floor((date - Date.UTC(date.getUTCFullYear(), 0)) / DAY_MS) + 1;
    const thursday = new Date(+wall + (4 - weekday) * DAY_MS);
    Object.assign(this, Object.fromEntries(FIELDS.map((field, at) => [field, parts[at]])), {
      ts, offset, weekday, zoneName: zone, isValid: !Number.isNaN(+wall), ordinal: dayOfYear(wall), quarter: Math.ceil(parts[1] / 3),
      weekNumber: Math.ceil(dayOfYear(thursday) / 7), weekYear: thursday.getUTCFullYear(), isWeekend: weekday > 5,
      daysInMonth: new Date(Date.UTC(parts[0], parts[1], 0)).getUTCDate(),
      monthLong: MONTHS[parts[1] - 1], monthShort: MONTHS[parts[1] - 1]?.slice(0, 3), weekdayLong: WEEKDAYS[weekday - 1], weekdayShort: WEEKDAYS[weekday - 1].slice(0, 3),
    });
  }

  static now() { return new DateTime(Date.now()); }
  static local(...parts) { return DateTime.#of(parts, ownZone()); }
  static utc(...parts) { return DateTime.#of(parts, "utc"); }
  static fromMillis(ms, { zone } = {}) { return new DateTime(typeof ms === "number" ? ms : fail("A time has to be a number here."), zone); }
  static fromSeconds(seconds, options) { return DateTime.fromMillis(typeof seconds === "number" ? seconds * 1000 : seconds, options); }
  static fromJSDate(date, { zone } = {}) { return new DateTime(+date, zone); }
  static isDateTime(value) { return value instanceof DateTime; }

  static #of(given, usual) {
    const { zone = usual } = isObject(given.at(-1)) ? given.pop() : {};
    if (!given.length) return new DateTime(Date.now(), zone);
    const parts = FIELDS.map((_, at) => Number(given[at] ?? (at < 3 ? 1 : 0)));
    const exists = parts[1] >= 1 && parts[1] <= 12 && new Date(Date.UTC(parts[0], parts[1] - 1, parts[2])).getUTCDate() === parts[2] && parts[3] <= 24 && parts[4] < 60 && parts[5] < 60;
    return exists ? fromWallClock(parts, zone) : new DateTime(NaN);
  }

  static fromISO(text, { zone = ownZone(), setZone } = {}) {
    const found = ISO.exec(text);
    if (!found) return new DateTime(NaN);
    const written = DateTime.#of([...found.slice(1, 7), (found[7] ?? "").padEnd(3, "0").slice(0, 3)], found[8] ?? zone);
    return setZone ? written : written.setZone(zone);
  }

  static fromFormat(text, format, { zone = ownZone(), locale } = {}) {
    if (locale) fail("Dates are read in English only.");
    const fields = [];
    const source = format.replace(FORMAT_PIECES, (piece) => {
      if (!/^[a-z]/i.test(piece)) return piece.replace(/^'|'$/g, "").replace(/\W/g, "\\$&");
      const [field, digits] = { yyyy: [0, "4"], M: [1, "1,2"], MM: [1, "2"], MMM: [1], MMMM: [1], d: [2, "1,2"], dd: [2, "2"], H: [3, "1,2"], HH: [3, "2"], mm: [4, "2"], ss: [5, "2"] }[piece.replaceAll("L", "M")] ?? fail(`"${piece}" cannot be read in a date here.`);
      fields.push(field);
      return digits ? `(\\d{${digits}})` : `(${MONTHS.map((name) => (piece.length > 3 ? name : name.slice(0, 3))).join("|")})`;
    });
    const found = new RegExp(`^${source}$`, "i").exec(text);
    if (!found) return new DateTime(NaN);
    if (!fields.includes(0)) fail("A date needs its year here.");
    const parts = [];
    for (const [at, field] of fields.entries()) parts[field] = MONTHS.findIndex((name) => name.toLowerCase().startsWith(found[at + 1].toLowerCase())) + 1 || found[at + 1];
    return DateTime.#of(parts, zone);
  }

  setZone(zone, { keepLocalTime } = {}) { return keepLocalTime ? fromWallClock(FIELDS.map((field) => this[field]), zone) : new DateTime(this.ts, zone); }
  toUTC() { return this.setZone("utc"); }
  toLocal() { return this.setZone(ownZone()); }
  get(part) { return this[part]; }
  extract(part = "week") { return this[{ week: "weekNumber", yearDayNumber: "ordinal" }[part] ?? (part in this ? part : unitOf(part))]; }

  set({ weekday, ...given }) {
    const named = Object.fromEntries(Object.entries(given).map(([unit, value]) => [FIELDS.includes(unitOf(unit)) ? unitOf(unit) : fail(`"${unit}" cannot be set.`), Number(value)]));
    const parts = FIELDS.map((field) => named[field] ?? this[field]);
    if (!("day" in named)) parts[2] = Math.min(parts[2], new Date(Date.UTC(parts[0], parts[1], 0)).getUTCDate());
    parts[2] += (weekday ?? this.weekday) - this.weekday;
    return fromWallClock(parts, this.zoneName, this.offset);
  }

  #moved(sign, amount, unit = "milliseconds") {
    const by = Object.fromEntries(Object.keys(UNIT_MS).map((each) => [each, 0]));
    for (const [name, count] of Object.entries(amount instanceof Duration ? amount.values : isObject(amount) ? amount : { [unit]: amount })) by[unitOf(name)] += sign * asType(count, "number");
    const whole = (name) => Math.trunc(by[name]);
    const rest = Object.entries(by).reduce((sum, [name, count]) => sum + (UNIT_MS[name] < DAY_MS ? count : count % 1) * UNIT_MS[name], 0);
    const [year, month] = [this.year + whole("year"), this.month + whole("month") + 3 * whole("quarter")];
    const day = Math.min(this.day, new Date(Date.UTC(year, month, 0)).getUTCDate()) + whole("day") + 7 * whole("week");
    return new DateTime(this.set({ year, month, day }).ts + rest, this.zoneName);
  }

  plus(amount, unit) { return this.#moved(1, amount, unit); }
  minus(amount, unit) { return this.#moved(-1, amount, unit); }

  startOf(name) {
    const unit = unitOf(name);
    const smaller = FIELDS.slice(FIELDS.indexOf({ quarter: "month", week: "day" }[unit] ?? unit) + 1);
    const more = { quarter: { month: 3 * this.quarter - 2 }, week: { weekday: 1 } }[unit];
    return this.set({ ...Object.fromEntries(smaller.map((field) => [field, Number(UNIT_MS[field] >= DAY_MS)])), ...more });
  }

  endOf(unit) { return this.plus(1, unit).startOf(unit).minus(1); }
  beginningOf(unit = "week") { return this.startOf(unit); }
  endOfMonth() { return this.endOf("month"); }
  hasSame(other, unit) { return +this.startOf(unit) === +other.setZone(this.zoneName, { keepLocalTime: true }).startOf(unit); }

  diff(other, wanted = "milliseconds") {
    const units = Object.keys(UNIT_MS).filter((unit) => [wanted].flat().map(unitOf).includes(unit));
    const sign = this.ts < other.ts ? -1 : 1;
    const [start, end] = sign > 0 ? [other, this] : [this, other];
    const values = {};
    for (const unit of units) {
      const reached = (count) => start.plus({ ...values, [`${unit}s`]: count }).ts;
      let count = Math.floor((end.ts - reached(0)) / UNIT_MS[unit]);
      while (reached(count) > end.ts) count -= 1;
      while (reached(count + 1) <= end.ts) count += 1;
      values[`${unit}s`] = count + (unit === units.at(-1) ? (end.ts - reached(count)) / (reached(count + 1) - reached(count)) : 0);
    }
    return new Duration(Object.fromEntries(Object.entries(values).map(([unit, count]) => [unit, sign * count || 0])));
  }

  diffNow(units) { return this.diff(DateTime.now(), units); }

  diffTo(other, units = "days") {
    const values = this.diff(toDateTime(other), units).toObject();
    return Object.keys(values).length > 1 ? values : Object.values(values)[0];
  }

  diffToNow(units) { return this.diffTo(DateTime.now(), units); }

  #offsetAs(width) {
    const [sign, hours, minutes] = [this.offset < 0 ? "-" : "+", Math.floor(Math.abs(this.offset) / 60), Math.abs(this.offset) % 60];
    if (width === 1) return sign + hours + (minutes ? `:${minutes}` : "");
    return width > 3 ? fail("A time zone's name cannot be written here.") : sign + padded(hours, 2) + (width === 2 ? ":" : "") + padded(minutes, 2);
  }

  toFormat(format, { locale } = {}) {
    if (locale) fail("Dates are written in English only.");
    if (!this.isValid) return "Invalid DateTime";
    return format.replace(FORMAT_PIECES, (piece) => {
      const [letter, width] = [piece[0], piece.length];
      if (letter === "'") return piece.slice(1, -1) || "'";
      if (piece in PRESETS) return this.toFormat(PRESETS[piece]);
      if (letter === "Z") return this.#offsetAs(width);
      if (/^(f{3,4}|F{3,4}|t{3,4}|T{3,4}|G{1,2}|[nuiI].*)$/.test(piece)) fail(`"${piece}" cannot be written in a date here.`);
      const name = { M: this.monthLong, L: this.monthLong, E: this.weekdayLong, c: this.weekdayLong }[letter];
      if (name && width > 2) return name.slice(0, [3, 9, 1][width - 3]);
      if (piece === "yy" || piece === "kk") return padded(this[letter === "y" ? "year" : "weekYear"] % 100, 2);
      const field = { y: "year", yyyy: "year", kkkk: "weekYear", S: "millisecond", SSS: "millisecond", o: "ordinal", ooo: "ordinal", E: "weekday", c: "weekday" }[piece]
        ?? (width < 3 && { M: "month", L: "month", d: "day", H: "hour", m: "minute", s: "second", W: "weekNumber", q: "quarter" }[letter]);
      if (field) return padded(this[field], width);
      if (piece === "h" || piece === "hh") return padded(this.hour % 12 || 12, width);
      return { a: this.hour < 12 ? "AM" : "PM", X: Math.floor(this.ts / 1000), x: this.ts, z: this.zoneName }[piece] ?? piece;
    });
  }

  format(format = "yyyy-MM-dd", options) { return this.toFormat(format, options); }
  toISODate() { return this.isValid ? this.toFormat("yyyy-MM-dd") : null; }

  toISOTime({ includeOffset = true, suppressMilliseconds, ...rest } = {}) {
    if (Object.keys(rest).length) fail(`"${Object.keys(rest)}" is not an option here.`);
    const offset = !this.offset && /^(utc|gmt|z)$|^[+-]/i.test(this.zoneName) ? "Z" : this.#offsetAs(2);
    return this.toFormat(suppressMilliseconds && !this.millisecond ? "TT" : "TT.SSS") + (includeOffset ? offset : "");
  }

  toISO(options) { return this.isValid ? `${this.toISODate()}T${this.toISOTime(options)}` : null; }
  toString() { return this.toISO() ?? "Invalid DateTime"; }
  toJSON() { return this.toISO(); }
  toMillis() { return this.ts; }
  toSeconds() { return this.ts / 1000; }
  toUnixInteger() { return Math.floor(this.ts / 1000); }
  toJSDate() { return new Date(this.ts); }
  toDateTime() { return this; }
  valueOf() { return this.ts; }
}

function toDateTime(value) {
  if (value instanceof DateTime) return value;
  const iso = typeof value === "string" ? DateTime.fromISO(value.trim().replace(/^([\d-]{10}) /, "$1T"), { setZone: true }) : null;
  const found = iso?.isValid ? iso : new DateTime(+new Date(value));
  return found.isValid ? found : fail(`${JSON.stringify(value)} is not a date.`);
}
