import base64
import json
import re
import subprocess
import urllib.request

import chdb
import duckdb
from google.protobuf.json_format import MessageToDict, ParseDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from conftest import ROOT, TESTDATA, failure

RULES = ROOT / "docs/examples/alerts.yml"


def test_promtool_and_node_exporter_take_the_metrics(mcplog, listen, tmp_path):
    (tmp_path / "odd.jsonl").write_text(failure('a"b\\c\td\ne 港', "no"))
    mcplog("export", "prometheus", "-o", "mcplog.prom", TESTDATA / "marcus", TESTDATA / "claude-desktop", "odd.jsonl")
    written = (tmp_path / "mcplog.prom").read_text()
    subprocess.run(["promtool", "check", "metrics"], input=written, text=True, check=True)

    flags = ["--collector.disable-defaults", "--collector.textfile", f"--collector.textfile.directory={tmp_path}"]
    port = listen(lambda port: ["prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{port}", *flags])
    served = urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"http://127.0.0.1:{port}/metrics").read().decode()
    assert "\nnode_textfile_scrape_error 0\n" in served
    assert served.count("\nmcplog_") == written.count("\nmcplog_")
    assert sum(map(int, re.findall(r"^mcplog_calls\{.*\} (\d+)$", served, re.MULTILINE))) == 29 + 7 + 1


def test_the_example_rules_fire_on_real_metrics(mcplog, tmp_path):
    (tmp_path / "bad.jsonl").write_text(failure("ping", "no") * 10)
    lines = mcplog("export", "prometheus", "bad.jsonl", TESTDATA / "marcus").splitlines()
    series = [line.rsplit(" ", 1) for line in lines if not line.startswith("#")]
    alert = {"exp_labels": {"severity": "critical", "server": "marcus", "tool": "ping"}, "exp_annotations": {"summary": "ping fails 100% of its calls"}}
    case = {
        "interval": "1m",
        "input_series": [{"series": name, "values": f"{value}+0x20"} for name, value in series],
        "alert_rule_test": [{"eval_time": "15m", "alertname": "McpToolFailing", "exp_alerts": [alert]}],
    }
    (tmp_path / "test.yml").write_text(json.dumps({"rule_files": [str(RULES)], "tests": [case]}))
    subprocess.run(["promtool", "check", "rules", RULES], check=True)
    subprocess.run(["promtool", "test", "rules", tmp_path / "test.yml"], check=True)


def test_spans_are_what_the_protobuf_definitions_write(mcplog):
    request = json.loads(mcplog("export", "otlp", TESTDATA / "marcus", TESTDATA / "claude-desktop", TESTDATA / "structlog/json"))
    spans = [span for resource in request["resourceSpans"] for span in resource["scopeSpans"][0]["spans"]]
    for span in spans:
        # OTLP departs from protobuf's JSON in writing ids as hex.
        for key, digits in [("traceId", 32), ("spanId", 16)]:
            assert re.fullmatch(f"[0-9a-f]{{{digits}}}", span[key])
            span[key] = base64.b64encode(bytes.fromhex(span[key])).decode()
        if span.get("status", {}).get("message") == "":
            del span["status"]["message"]
    # Coming back the same shows camelCase keys, integer enums and times as strings.
    assert MessageToDict(ParseDict(request, ExportTraceServiceRequest()), use_integers_for_enums=True) == request
    assert (len(spans), sum("status" in span for span in spans)) == (29 + 7 + 6, 12 + 4 + 3)


def test_duckdb_and_clickhouse_agree_with_summary_on_a_fleet(mcplog, tmp_path, monkeypatch):
    (tmp_path / "many.jsonl").write_text(failure("ping", "no") * 120_000)
    expected = set()
    for host, logs in [("web-1", TESTDATA / "marcus"), ("web-2", TESTDATA / "dbwizard"), ("web-3", "many.jsonl")]:
        mcplog("export", "parquet", "--host", host, "-o", f"{host}.parquet", logs)
        expected |= {(host, row["server"], row["tool"], row["calls"], row["failures"]) for row in json.loads(mcplog("--json", logs))["rows"]}
    monkeypatch.chdir(tmp_path)
    query = (ROOT / "docs/examples/fleet.sql").read_text()
    assert set(duckdb.sql(query).fetchall()) == expected
    rows = json.loads(chdb.query(query.replace("from '*.parquet'", "from file('*.parquet')"), "JSONCompact").data())["data"]
    assert {(*row[:3], int(row[3]), int(row[4])) for row in rows} == expected
    assert duckdb.sql("select count(distinct row_group_id) > 1 from parquet_metadata('web-3.parquet')").fetchall() == [(True,)]
    assert duckdb.sql("select epoch_us(min(time)), max(duration_ms) from 'web-1.parquet'").fetchall() == [(1773064805104211, 71.5)]
