import { readFile, writeFile } from "node:fs/promises";
import { build } from "esbuild";
import { deflateSync, strToU8 } from "fflate";

// The bundle travels with every widget.
const BUDGET = 150_000;
const TARGET = ["chrome117", "firefox125", "safari17"];

const bundled = async (options) => {
  const common = { bundle: true, minify: true, write: false, target: TARGET, charset: "utf8" };
  return (await build({ ...common, ...options })).outputFiles[0].text;
};

const styles = await bundled({ entryPoints: ["styles/index.css"] });
// The script can already inflate, and styles shrink to a third.
const deflated = Buffer.from(deflateSync(strToU8(styles), { level: 9 })).toString("base64");
const script = await bundled({
  entryPoints: ["widget.ts"],
  format: "esm",
  define: { STYLES: JSON.stringify(deflated) },
  banner: { js: "// Generated from js/ by `npm run build`. See THIRD_PARTY.txt for licences." },
});
const size = Buffer.byteLength(script);
console.log(`widget.js: ${size} of ${BUDGET} bytes`);
if (size > BUDGET) process.exitCode = 1;
await writeFile("../cmwidget/static/widget.js", script);

const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
const licences = Object.keys(dependencies).map(
  async (name) => `${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, "utf8")}`,
);
await writeFile("../cmwidget/static/THIRD_PARTY.txt", (await Promise.all(licences)).join("\n\n"));
