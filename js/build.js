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
const source = await bundled({
  entryPoints: ["widget.ts"],
  format: "esm",
  define: { STYLES: JSON.stringify(styles) },
});
// Hosts send and save the script as it is, so it is deflated here. anywidget imports a blob too.
const deflated = Buffer.from(deflateSync(strToU8(source), { level: 9 })).toString("base64");
const script = `// Generated from js/ by \`npm run build\`. See THIRD_PARTY.txt for licences.
const deflated = Uint8Array.from(atob("${deflated}"), (each) => each.charCodeAt(0));
const inflated = new Blob([deflated]).stream().pipeThrough(new DecompressionStream("deflate-raw"));
const source = new Blob([await new Response(inflated).blob()], { type: "text/javascript" });
const address = URL.createObjectURL(source);
export default (await import(address)).default;
URL.revokeObjectURL(address);
`;
const size = Buffer.byteLength(script);
console.log(`widget.js: ${size} of ${BUDGET} bytes, and ${Buffer.byteLength(source)} inflated`);
if (size > BUDGET) process.exitCode = 1;
await writeFile("../cmwidget/static/widget.js", script);

const { dependencies } = JSON.parse(await readFile("package.json", "utf8"));
const licences = Object.keys(dependencies).map(
  async (name) => `${name}\n\n${await readFile(`node_modules/${name}/LICENSE`, "utf8")}`,
);
await writeFile("../cmwidget/static/THIRD_PARTY.txt", (await Promise.all(licences)).join("\n\n"));
