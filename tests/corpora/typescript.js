// How many data types of real packages parse, and whether Mortise and tsc agree on their values.
// Usage: node typescript.js MORTISE [PACKAGE...]
import { execFileSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import ts from "typescript";

const packages = {
  "@slack/types": "dist",
  "@types/aws-lambda": ".",
  "discord-api-types": "payloads/v10",
  openai: "resources",
};
const options = {
  strict: true,
  skipLibCheck: true,
  noEmit: true,
  target: "es2022",
  module: "preserve",
  types: [],
};
const { TypeFlags: Flag, SymbolFlags } = ts;

function programOf(files, texts = {}) {
  const settings = ts.convertCompilerOptionsFromJson(options, ".").options;
  const host = ts.createCompilerHost(settings);
  const { readFile } = host;
  host.readFile = (name) => texts[name] ?? readFile(name);
  return ts.createProgram(files, settings, host);
}

const isDeclaredType = (node) =>
  ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);

/** Each declared type that needs no type arguments, with its name. */
function* declarationsIn(node, space = "") {
  for (const child of node.statements ?? []) {
    if (ts.isModuleDeclaration(child) && ts.isIdentifier(child.name)) {
      yield* declarationsIn(child.body, `${space}${child.name.text}.`);
    } else if (isDeclaredType(child) && (child.typeParameters ?? []).every((p) => p.default)) {
      yield [space + child.name.text, child];
    }
  }
}

class Corpus {
  constructor(files) {
    this.program = programOf(files);
    this.checker = this.program.getTypeChecker();
  }

  isLibrary = (node) => this.program.isSourceFileDefaultLibrary(node.getSourceFile());
  isDate = (type) => type.symbol?.name === "Date";

  /** Whether JSON can hold it: no function, class, bigint or binary is anywhere in it. */
  isData(type, seen = new Set()) {
    if (seen.has(type) || this.isDate(type)) return true;
    seen.add(type);
    const all = (types) => types.every((part) => this.isData(part, seen));
    if (type.isUnionOrIntersection()) return all(type.types);
    if (!(type.flags & Flag.Object)) {
      return (
        type.intrinsicName !== "error" && !(type.flags & (Flag.BigIntLike | Flag.ESSymbolLike))
      );
    }
    if (this.checker.isArrayLikeType(type)) return all(this.checker.getTypeArguments(type));
    if (type.getCallSignatures().length + type.getConstructSignatures().length > 0) return false;
    if (type.symbol?.flags & SymbolFlags.Class) return false;
    return all([
      ...type.getProperties().map((property) => this.checker.getTypeOfSymbol(property)),
      ...this.checker.getIndexInfosOfType(type).map((index) => index.type),
    ]);
  }

  /** The declarations that `root` needs, as they are written. Each file becomes a namespace, and
   * a name from another file is given that file's. That stands in for imports, and is all that
   * is changed. */
  paste(root) {
    const spaces = new Map();
    const spaceOf = (node) => {
      const file = node.getSourceFile();
      if (!spaces.has(file)) spaces.set(file, `F${spaces.size}`);
      const names = [];
      for (let at = node.parent; at; at = at.parent) {
        if (ts.isModuleDeclaration(at) && ts.isIdentifier(at.name)) names.unshift(at.name.text);
      }
      return [spaces.get(file), ...names].join(".");
    };
    const needed = new Set([root]);
    let text = "";
    for (const node of needed) {
      const statement = ts.isVariableDeclaration(node) ? node.parent.parent : node;
      const edits = [];
      const visit = (part) => {
        const target = this.targetOf(part);
        if (!target) return ts.forEachChild(part, visit);
        needed.add(target);
        if (target.getSourceFile() !== node.getSourceFile() || !ts.isIdentifier(part)) {
          edits.unshift([part.getStart(), part.end, `${spaceOf(target)}.${target.name.text}`]);
        }
      };
      visit(statement);
      const start = statement.getStart(undefined, true);
      let own = node.getSourceFile().text.slice(start, statement.end);
      for (const [from, to, name] of edits)
        own = own.slice(0, from - start) + name + own.slice(to - start);
      text += `namespace ${spaceOf(node)} {\n${own}\n}\n`;
    }
    return `${text}type f = (_: { value: ${spaceOf(root)}.${root.name.text} }) => void;`;
  }

  /** The declaration of the package that a name refers to. */
  targetOf(part) {
    if (!ts.isEntityName(part) && !ts.isPropertyAccessExpression(part)) return;
    let symbol = this.checker.getSymbolAtLocation(part);
    if (symbol?.flags & SymbolFlags.Alias) symbol = this.checker.getAliasedSymbol(symbol);
    const found = symbol?.declarations?.find(
      (one) => isDeclaredType(one) || ts.isVariableDeclaration(one),
    );
    return found && found.name !== part && !this.isLibrary(found) ? found : undefined;
  }

  /** A value that is meant to fit. Past some depth it takes only what is required. */
  sample(type, random, depth = 0) {
    const inner = (part) => this.sample(part, random, depth + 1);
    if (depth > 12 || type.flags & (Flag.Null | Flag.Undefined | Flag.Never)) return null;
    if (type.isUnion()) {
      const present = type.types.filter((part) => !(part.flags & Flag.Undefined));
      return this.sample(present[random(present.length)], random, depth);
    }
    if (type.isLiteral()) return type.value;
    if (type.flags & Flag.BooleanLiteral) return type.intrinsicName === "true";
    if (type.flags & Flag.Number) return random(100);
    if (type.flags & Flag.TemplateLiteral) return type.texts.join("1");
    if (type.isIntersection() && !(type.types[0].flags & Flag.Object)) return inner(type.types[0]);
    if (!(type.flags & (Flag.Object | Flag.Intersection))) return "text";
    if (this.checker.isTupleType(type)) return this.checker.getTypeArguments(type).map(inner);
    if (this.checker.isArrayType(type)) return depth > 3 ? [] : [inner(type.getNumberIndexType())];
    const value = {};
    for (const property of this.checker.getPropertiesOfType(type)) {
      const own = this.checker.getTypeOfSymbol(property);
      const isOptional = property.flags & SymbolFlags.Optional;
      if (own.flags & Flag.Undefined || (isOptional && (depth > 3 || random(2)))) continue;
      value[property.name] = inner(own);
    }
    return value;
  }
}

/** `value` with one change somewhere in it, which may or may not make it wrong. */
function mutated(value, random) {
  const keys = value && typeof value === "object" ? Object.keys(value) : [];
  if (keys.length === 0 || random(8) === 0) return [7, "other", true, null, [7]][random(5)];
  const copy = structuredClone(value);
  const key = keys[random(keys.length)];
  const change = Array.isArray(value) ? 0 : random(6);
  if (change === 4) delete copy[key];
  else if (change === 5) copy.unheardOf = 1;
  else copy[key] = mutated(copy[key], random);
  return copy;
}

/** To tsc, "a" is no value of an enum whose member is "a". JSON has only the string, so tsc is
 * given each such enum as the union of its values. */
function withPlainEnums(file) {
  let { text } = file;
  for (const node of file.statements.filter(ts.isEnumDeclaration).reverse()) {
    if (!node.members.every(({ initializer }) => initializer && ts.isStringLiteral(initializer)))
      continue;
    const each = (spell) =>
      node.members.map((one) => spell(one.name.getText(file), one.initializer.getText(file)));
    const name = node.name.text;
    const plain = `export type ${name} = ${each((_, value) => value).join("|")};
      export declare namespace ${name} { ${each((key, value) => `type ${key} = ${value}; const ${key}: ${value};`).join("")} }`;
    text = text.slice(0, node.getStart(file)) + plain + text.slice(node.end);
  }
  return text;
}

/** For each trial, whether tsc lets its value be assigned to its type. */
function verdictsOfTsc(corpus, trials) {
  const texts = {};
  for (const source of corpus.program.getSourceFiles())
    texts[source.fileName] = withPlainEnums(source);
  const lines = trials.map(({ name, node, value }, at) => {
    const { fileName } = node.getSourceFile();
    texts[fileName] += `\nexport type Trial${at} = ${name};`; // its package may not export it
    return `const v${at}: import("${fileName.replace(/\.d\.ts$/, "")}").Trial${at} = ${JSON.stringify(value)};`;
  });
  const file = join(import.meta.dirname, "trials.ts");
  const program = programOf([file], { ...texts, [file]: lines.join("\n") });
  const source = program.getSourceFile(file);
  const verdicts = trials.map(() => true);
  for (const { start } of program.getSemanticDiagnostics(source)) {
    verdicts[source.getLineAndCharacterOfPosition(start).line] = false;
  }
  return verdicts;
}

function verdictsOfMortise(mortise, trials) {
  const input = trials.map(({ signature, value }) =>
    JSON.stringify({ signature, arguments: { value } }),
  );
  const output = execFileSync(mortise, ["validate"], {
    input: input.join("\n"),
    maxBuffer: 1 << 30,
  });
  return output.toString().trim().split("\n").map(JSON.parse);
}

function measure(mortise, name) {
  const folder = join(import.meta.dirname, "node_modules", name, packages[name]);
  const files = readdirSync(folder, { recursive: true })
    .filter((file) => file.endsWith(".d.ts"))
    .map((file) => join(folder, file));
  const corpus = new Corpus(files);
  let seed = 1;
  const random = (below) => {
    seed = (seed * 48271) % 2147483647;
    return seed % below;
  };
  const trials = [];
  for (const file of files) {
    for (const [name, node] of declarationsIn(corpus.program.getSourceFile(file))) {
      const type = corpus.checker.getTypeAtLocation(node.name);
      if (!corpus.isData(type)) continue;
      const signature = corpus.paste(node);
      for (const value of [corpus.sample(type, random), corpus.sample(type, random)]) {
        trials.push(
          { name, node, signature, value },
          { name, node, signature, value: mutated(value, random) },
        );
      }
    }
  }

  const theirs = verdictsOfTsc(corpus, trials);
  const refused = new Set();
  const disputed = new Set();
  verdictsOfMortise(mortise, trials).forEach((ours, at) => {
    const { name, node, value } = trials[at];
    if (ours.error && !refused.has(node)) console.error(`refused ${name}: ${ours.error}`);
    if (ours.error) refused.add(node);
    if (ours.error || ours.valid === theirs[at]) return;
    disputed.add(node);
    console.error(
      `disputed ${name}: ${ours.errors[0] ?? "only tsc refuses"}: ${JSON.stringify(value)}`,
    );
  });
  const types = new Set(trials.map(({ node }) => node)).size;
  const share = ((100 * (types - refused.size - disputed.size)) / types).toFixed(1);
  console.log(
    `${name}: ${share}% of ${types} data types parse and agree (${refused.size} refused, ` +
      `${disputed.size} disputed); tsc accepts ${theirs.filter(Boolean).length} of ${trials.length} values`,
  );
}

const [mortise, ...chosen] = process.argv.slice(2);
for (const name of chosen.length > 0 ? chosen : Object.keys(packages)) measure(mortise, name);
