"""Opens a local page in headless Chromium, which is given no network."""

import html
import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

# The page itself may run no script, so it is examined from a page around it.
FRAME = """<!DOCTYPE html><meta charset="utf-8"><pre></pre>
<iframe width="1200" height="800" src="%s" onload="
  const view = this.contentWindow, page = view.document;
  const all = (root, selector) => [...root.querySelectorAll(selector)];
  const describe = (section) => [section.id, {
    text: section.textContent,
    images: all(section, 'img').map((image) => ({source: image.src, width: image.naturalWidth})),
  }];
  document.querySelector('pre').textContent = JSON.stringify({
    title: page.title,
    text: page.body.textContent,
    tags: all(page, '*').map((element) => element.localName),
    requests: all(page, '[src], [href]')
      .map((each) => each.getAttribute('src') ?? each.getAttribute('href'))
      .filter((address) => !/^(data:|#)/.test(address)),
    scrollsSideways: page.documentElement.scrollWidth > view.innerWidth,
    sections: Object.fromEntries(all(page, 'section').map(describe)),
  });"></iframe>"""
OPTIONS = (
    *("--headless", "--no-sandbox", "--disable-gpu", "--allow-file-access-from-files"),
    *("--no-first-run", "--disable-background-networking", "--disable-component-update"),
    *("--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"),
)


def offline():
    """Starts a command that runs in a network namespace of its own, where the system allows one."""
    prefix = ("unshare", "--map-root-user", "--net")
    works = shutil.which(prefix[0]) and subprocess.run([*prefix, "true"]).returncode == 0
    return prefix if works else ()


def open_page(path):
    """What the browser has made of the page."""
    chromium = shutil.which("chromium") or pytest.skip("chromium is not installed")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        frame = Path(folder, "frame.html")
        frame.write_text(FRAME % path.as_uri())
        command = [*offline(), chromium, *OPTIONS, f"--user-data-dir={folder}"]
        command += ["--dump-dom", frame.as_uri()]
        result = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True)
    return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", result.stdout, re.DOTALL)[1]))
