"""Alerts, as a real Alertmanager holds them."""

import json
import subprocess
import urllib.request

from conftest import BINARY, failure


def test_alertmanager_holds_an_incident_while_it_is_open(listen, tmp_path, environment):
    (tmp_path / "am.yml").write_text(json.dumps({"route": {"receiver": "none"}, "receivers": [{"name": "none"}]}))
    flags = [f"--config.file={tmp_path}/am.yml", f"--storage.path={tmp_path}/am", "--cluster.listen-address="]
    port = listen(lambda port: ["prometheus-alertmanager", f"--web.listen-address=127.0.0.1:{port}", *flags])
    url = f"http://127.0.0.1:{port}/api/v2/alerts"
    (tmp_path / "a.jsonl").write_text(failure("ping", "Board is down") * 10)

    def firing(until):
        words = ["health", "--idle-ok", "--until", until, "--webhook", url, "a.jsonl"]
        assert subprocess.run([BINARY, *words], cwd=tmp_path, env=environment, capture_output=True, check=False).stderr == b""
        alerts = json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url))
        return [(alert["labels"]["severity"], "Board is down" in alert["annotations"]["summary"]) for alert in alerts]

    assert firing("2026-03-09T10:05Z") == [("critical", True)]
    assert firing("2026-03-09T10:10Z") == [("critical", True)]
    assert firing("2026-03-09T11:30Z") == []
