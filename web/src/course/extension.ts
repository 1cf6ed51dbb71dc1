// The JupyterLite extension. It is a container of webpack's module federation, written out
// by hand, since all that it needs of the application is three shared objects.

import type { Contents } from "@jupyterlab/services";
import type * as Services from "@jupyterlite/services";
import type * as Signaling from "@lumino/signaling";
import { download } from "../evaluator/download";
import { Drive } from "./drive";
import { Kernel } from "./kernel";
import { guardSaves, type OpenDocument } from "./saving";

/** For each package, its versions. */
type ShareScope = Record<string, Record<string, { get(): Promise<() => unknown> }>>;

interface Application {
  serviceManager: { contents: Contents.IManager };
  docRegistry: { addWidgetExtension(factory: string, extension: { createNew(view: object, of: OpenDocument): void }): void };
}

declare global {
  var _JUPYTERLAB: Record<string, { init(scope: ShareScope): void; get(name: string): Promise<() => unknown> }> | undefined;
}

// This script is course/extensions/adrepl/remoteEntry.js.
const assets = new URL("../../../assets/", (document.currentScript as HTMLScriptElement).src);

let scope: ShareScope = {};

async function shared<Module>(name: string): Promise<Module> {
  const [version] = Object.values(scope[name] ?? {});
  if (!version) throw new Error(`JupyterLite does not share ${name}`);
  return (await version.get())() as Module;
}

let module: Promise<WebAssembly.Module> | undefined;

/** All kernels share one download. After a failure, the next kernel tries again. */
function evaluatorModule(): Promise<WebAssembly.Module> {
  if (!module) {
    const bar = Object.assign(document.createElement("progress"), { value: 0, ariaLabel: "Loading adrepl" });
    bar.style.cssText = "position:fixed;top:0;left:0;width:100%;height:6px;z-index:1000";
    document.body.append(bar);
    module = download(assets, (fraction) => {
      bar.value = fraction;
    }).finally(() => bar.remove());
    module.catch(() => {
      module = undefined;
    });
  }
  return module;
}

async function plugin(): Promise<object> {
  const { IKernelSpecs, IKernelClient } = await shared<typeof Services>("@jupyterlite/services");
  const { Signal } = await shared<typeof Signaling>("@lumino/signaling");

  function activate(app: Application, specs: Services.IKernelSpecs, client: Services.IKernelClient): void {
    const kernels = new Map<string, Kernel>();
    const logo = new URL("logo.svg", assets).href;
    specs.register({
      spec: { name: "adrepl", display_name: "adrepl", language: "adrepl", argv: [], resources: { "logo-svg": logo } },
      async create(options) {
        const drive = new Drive(app.serviceManager.contents, options.location);
        const kernel = new Kernel(options, { assets, module: evaluatorModule(), drive, Signal });
        kernels.set(options.id, kernel);
        kernel.disposed.connect(() => kernels.delete(options.id));
        return kernel;
      },
    });
    // JupyterLite's own interrupt only cancels the cells that wait, and never reaches a kernel.
    const interruptOther = client.interrupt.bind(client);
    client.interrupt = async (id) => (kernels.get(id) ?? { interrupt: () => interruptOther(id) }).interrupt();
    for (const factory of ["Notebook", "Editor"]) {
      app.docRegistry.addWidgetExtension(factory, { createNew: (_, opened) => guardSaves(opened) });
    }
  }

  return { id: "adrepl:kernel", autoStart: true, requires: [IKernelSpecs, IKernelClient], activate };
}

globalThis._JUPYTERLAB ??= {};
globalThis._JUPYTERLAB.adrepl = {
  init(given) {
    scope = given;
  },
  async get() {
    const made = await plugin();
    return () => ({ __esModule: true, default: made });
  },
};
