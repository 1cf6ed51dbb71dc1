// Serves the built site as the plainest file host would, under a sub-path, and opens it in a browser.

import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { delimiter, extname, join } from "node:path";
import { deflateSync } from "node:zlib";
import puppeteer from "puppeteer-core";

const PREFIX = "/~teacher/ad/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const PROGRAMS = { chromium: ["chromium", "chromium-browser", "google-chrome"], firefox: ["firefox-esr", "firefox"] };

/** No test measures time. This only turns a hang into a failure. */
export const PATIENCE = Number(process.env.ADREPL_PATIENCE ?? 120) * 1000;

async function listen(server) {
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return server.address().port;
}

function launch(name, proxyPort) {
  const executablePath = PROGRAMS[name]
    .flatMap((program) => process.env.PATH.split(delimiter).map((folder) => join(folder, program)))
    .find(existsSync);
  assert.ok(executablePath, `${name} is not on PATH`);
  const common = { executablePath, protocolTimeout: PATIENCE + 5000, timeout: PATIENCE };
  if (name === "firefox") {
    const proxy = {
      type: 1,
      http: "127.0.0.1",
      http_port: proxyPort,
      ssl: "127.0.0.1",
      ssl_port: proxyPort,
      failover_direct: false,
    };
    const prefs = Object.fromEntries(Object.entries(proxy).map(([key, value]) => [`network.proxy.${key}`, value]));
    return puppeteer.launch({ ...common, browser: "firefox", extraPrefsFirefox: { ...prefs, "network.trr.mode": 5 } });
  }
  const args = [`--proxy-server=127.0.0.1:${proxyPort}`, "--disable-quic", "--disable-gpu", "--disable-component-update"];
  return puppeteer.launch({ ...common, args: process.getuid?.() === 0 ? [...args, "--no-sandbox"] : args });
}

/** A dialog that waits for an answer is a likely cause of a hang. */
async function openDialogs(context) {
  const read = (page) => page.$$eval("dialog[open], .jp-Dialog", (dialogs) => dialogs.map(({ textContent }) => textContent));
  return (await Promise.all((await context.pages()).map((page) => read(page).catch(String)))).flat();
}

/** The browser reaches everything but loopback through a proxy that refuses, so nothing leaves the machine. */
export async function start(name = process.env.ADREPL_BROWSER, folder = process.env.ADREPL_SITE) {
  const faults = [];
  const extraPages = new Map();
  const host = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url, "http://127.0.0.1").pathname).replace(/\/$/, "/index.html");
    if (!path.startsWith(PREFIX) && path !== "/favicon.ico" && !extraPages.has(path)) faults.push(`left the sub-path: ${path}`);
    const body = extraPages.get(path) ?? (await readFile(join(folder, path.slice(PREFIX.length))).catch(() => undefined));
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(path)] ?? "application/octet-stream" }).end(body);
  });
  const proxy = createServer((_, response) => response.writeHead(403).end());
  proxy.on("connect", (_, socket) => socket.destroy());
  const [origin, proxyPort] = [`http://127.0.0.1:${await listen(host)}`, await listen(proxy)];
  const stopServers = () => {
    for (const server of [host, proxy]) server.close().closeAllConnections();
  };
  const browser = await launch(name, proxyPort).catch((error) => {
    stopServers();
    throw error;
  });

  async function newPage(context, { width = 1400, height = 850 } = {}) {
    const page = await context.newPage();
    page.setDefaultTimeout(PATIENCE);
    await page.setViewport({ width, height });
    page.on("request", (request) => {
      const url = request.url();
      if (/^(http|ws)/.test(url) && !url.startsWith(`${origin}/`)) faults.push(`asked another host: ${url}`);
    });
    await page.exposeFunction("reportFault", (fault) => faults.push(fault));
    await page.evaluateOnNewDocument(() =>
      addEventListener("securitypolicyviolation", (event) => reportFault(`broke the page's policy: ${event.blockedURI}`)),
    );
    return page;
  }

  return {
    url: origin + PREFIX,
    origin,
    otherOrigin: `http://127.0.0.1:${proxyPort}`,
    faults,
    extraPages,
    /** Runs `use` as a reader who has never been here, and fails if a page strayed. */
    async visit(use, size) {
      const context = await browser.createBrowserContext();
      try {
        await use(await newPage(context, size), () => newPage(context, size));
      } catch (error) {
        console.error(`Dialogs that were open: ${JSON.stringify(await openDialogs(context))}`);
        throw error;
      } finally {
        await context.close();
      }
      assert.deepEqual(faults.splice(0), []);
    },
    async stop() {
      await browser.close();
      stopServers();
    },
  };
}

/** Writes a fragment from its definition in docs/browser.md. */
export const link = (program, fields = {}) =>
  `#${new URLSearchParams({ v: "1", ...fields, code: deflateSync(program).toString("base64url") })}`;

export const textOf = (page, selector) => page.$eval(selector, (element) => element.textContent);

export async function shows(page, selector, text) {
  try {
    await page.waitForFunction((s, t) => document.querySelector(s)?.textContent.includes(t), { polling: 50 }, selector, text);
  } catch {
    assert.fail(
      `${selector} never showed "${text}", but: ${(await textOf(page, selector).catch(() => "nothing")).slice(0, 1000)}`,
    );
  }
}

/** Waits until the playground has done all that it was asked. */
export const settled = (page) => page.waitForFunction(() => document.body.ariaBusy === "false", { polling: 50 });
