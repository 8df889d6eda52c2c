// MathJax's modules, from the folder that the process runs in.
import { createRequire } from "node:module";
import { join } from "node:path";

const require = createRequire(join(process.cwd(), "package.json"));
export const load = (name) => require(`@mathjax/src/js/${name}.js`);

const { mathjax } = load("mathjax");
mathjax.asyncLoad = require;
mathjax.asyncIsSynchronous = true;
