"""Runs a command with a listener as its proxy, and prints what that was asked. Use `unshare -n`."""

import json
import os
import socketserver
import subprocess
import sys
import threading

PROXIES = ("http_proxy", "https_proxy", "all_proxy", "grpc_proxy")
OPT_OUTS = ("ORT_DISABLE_TELEMETRY", "no_proxy", "NO_PROXY")  # the product has to set its own
requests = []


class Listener(socketserver.BaseRequestHandler):
    def handle(self):
        requests.append(self.request.recv(200).decode(errors="replace").partition("\r")[0])


if __name__ == "__main__":
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    assert not subprocess.check_output(["ip", "route"]), "this network has a way out"
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Listener) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_address[1]}"
        environment = {name: it for name, it in os.environ.items() if name not in OPT_OUTS}
        environment |= {case(name): address for name in PROXIES for case in (str, str.upper)}
        status = subprocess.run(sys.argv[1:], env=environment).returncode
        server.shutdown()
    print(json.dumps(requests))
    sys.exit(status)
