"""`check` on repositories as people keep them: overlays, Flux, Argo CD, charts and other tools' files."""

import json
from xml.etree import ElementTree

import pytest
import yaml

from harness.offline import BOUND, GREEDY, POINTER, UNBOUND, check, grant_pointer, render, stream, write
from harness.support import PINHOLE, run

KEYS_PATCH = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: mailer}\ndata: {items: newer}\n"
SOPS = "sops: {mac: 'ENC[AES256_GCM,data:eA==,type:str]', version: 3.9.0}\n"


def repository(root, files):
    for name, content in files.items():
        write(root / name, content if isinstance(content, str | bytes) else yaml.dump(content))
    return root


def report_of(*args, status=0, stdin=""):
    done = check("-o", "json", *args, stdin=stdin)
    assert done.returncode == status, done.stdout + done.stderr
    return json.loads(done.stdout)


def not_judged(report):
    return sorted((each["kind"], each["name"].rsplit("/", 1)[-1]) for each in report.get("notJudged", []))


def verdicts(report):
    return {f"{each['namespace']}/{each['name']}": each["verdict"] for each in report["results"]}


def custom(api_version, kind, name="a", **spec):
    return yaml.dump({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}, "spec": spec})


@pytest.mark.parametrize(
    "lists_it",
    [
        {"patches": [{"path": "keys.yaml"}]},
        {"patchesStrategicMerge": ["./keys.yaml"]},
        {"patches": [{"path": "keys.yaml", "target": {"kind": "ConfigMap", "name": "mail.*"}}]},
    ],
)
def test_a_patch_is_named_and_not_judged(tmp_path, lists_it):
    files = {
        "base/all.yaml": stream(POINTER, BOUND),
        "base/kustomization.yaml": {"resources": ["all.yaml"]},
        "prod/keys.yaml": KEYS_PATCH,
        "prod/kustomization.yaml": {"resources": ["../base"], **lists_it},
    }
    report = report_of(repository(tmp_path, files))
    assert verdicts(report) == {"default/mailer": "allowed", "default/web": "patched"}
    assert not_judged(report) == [("kustomize patch", "keys.yaml")]
    assert "kustomize build" in report["notJudged"][0]["fix"]
    assert (render(tmp_path).returncode, render(tmp_path).stdout) == (2, "")


def test_each_overlay_gets_the_verdicts_of_its_build(tmp_path):
    files = {
        "base/app.yaml": GREEDY,
        "base/kustomization.yaml": {"resources": ["app.yaml"], "namespace": "overridden"},
        "dev/kustomization.yaml": {"resources": ["../base"], "namespace": "dev"},
        "prod/pointer.yaml": POINTER,
        "prod/kustomization.yaml": {"resources": ["../base", "pointer.yaml"], "namespace": "prod"},
    }
    found = verdicts(report_of(repository(tmp_path, files), status=1))
    built = stream(*(run("kustomize", "build", tmp_path / overlay).stdout for overlay in ("dev", "prod")))
    assert found == verdicts(report_of("-", stdin=built, status=1))
    assert found == {"dev/greedy": "allowed", "prod/greedy": "denied", "prod/mailer": "allowed"}


def test_a_kustomization_renames_a_namespace_and_answers_for_its_own_faults(tmp_path):
    labels = {"pinhole.dev/mode": "warn"}
    files = {
        "ns.yaml": {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "not-used", "labels": labels}},
        "app.yaml": stream(POINTER, GREEDY),
        "kustomization.yaml": {"resources": ["ns.yaml", "app.yaml"], "namespace": "shop"},
    }
    assert verdicts(report_of(repository(tmp_path, files)))["shop/greedy"] == "allowed"
    write(tmp_path / "kustomization.yaml", "resources: [app.yaml]\nnamespace: Shop\n")
    assert '"Shop", which its kustomization' in check(tmp_path).stderr
    write(tmp_path / "kustomization.yaml", "resources: [app.yaml\n")
    assert check(tmp_path).stderr.startswith(f"{tmp_path}/kustomization.yaml:1:")


def test_overlays_may_each_have_their_own_pointer(tmp_path):
    files = {"base/app.yaml": BOUND, "base/kustomization.yaml": {"resources": ["app.yaml"]}}
    for overlay in ("dev", "prod"):
        files[f"{overlay}/pointer.yaml"] = POINTER + f"    {overlay}-key\n"
        files[f"{overlay}/kustomization.yaml"] = {"resources": ["../base", "pointer.yaml"]}
    assert not_judged(report_of(repository(tmp_path, files))) == [("ConfigMap in several versions", "mailer")]


@pytest.mark.parametrize(
    ("patch", "certain"),
    [
        ([{"op": "replace", "path": "/spec/replicas", "value": 3}], True),
        ([{"op": "remove", "path": "/spec/template/spec/containers/0/envFrom"}], False),
    ],
)
def test_a_denial_stands_unless_a_patch_may_lift_it(tmp_path, patch, certain):
    patches = [{"patch": yaml.dump(patch), "target": {"kind": "Deployment"}}]
    files = {
        "app/all.yaml": stream(POINTER, GREEDY),
        "app/kustomization.yaml": {"resources": ["all.yaml"], "components": ["../change"]},
        "change/kustomization.yaml": {"kind": "Component", "patches": patches},
    }
    report = report_of(repository(tmp_path, files), status=int(certain))
    assert (("Deployment", "greedy") in not_judged(report)) != certain
    assert check("-", stdin=run("kustomize", "build", tmp_path / "app").stdout).returncode == int(certain)


def test_a_prefix_changes_which_pointer_a_label_names(tmp_path):
    files = {
        "all.yaml": stream(POINTER, BOUND.replace("pointer: mailer", "pointer: prod-mailer")),
        "kustomization.yaml": {"resources": ["all.yaml"], "namePrefix": "prod-"},
    }
    expected = [("Deployment", "web"), ("kustomize change of names or labels", "kustomization.yaml")]
    assert not_judged(report_of(repository(tmp_path, files))) == expected
    assert check("-", stdin=run("kustomize", "build", tmp_path).stdout).returncode == 0


def test_a_component_that_nothing_lists_and_a_circle(tmp_path):
    files = {
        "a/app.yaml": UNBOUND,
        "a/kustomization.yaml": {"resources": ["app.yaml", "../b", "https://example.com/x"], "patches": 7},
        "b/kustomization.yaml": {"resources": ["../a", "."]},
        "part/app.yaml": BOUND,
        "part/kustomization.yaml": {"kind": "Component", "resources": ["app.yaml"]},
    }
    expected = [("kustomize component", "app.yaml"), ("remote or missing resource", "x")]
    assert not_judged(report_of(repository(tmp_path, files))) == expected


@pytest.mark.parametrize("tool", ["Flux", "Argo CD"])
def test_a_deployer_puts_its_folder_in_its_namespace(tmp_path, tool):
    def deployer(name):
        if tool == "Flux":
            api = "kustomize.toolkit.fluxcd.io/v1"
            return custom(api, "Kustomization", name, path=f"./apps/{name}", targetNamespace=name)
        where = {"source": {"path": f"apps/{name}"}, "destination": {"namespace": name}}
        return custom("argoproj.io/v1alpha1", "Application", name, **where)

    files = {
        "clusters/prod/all.yaml": stream(*map(deployer, ["mail", "shop", "elsewhere"])),
        "apps/mail/deep/all.yaml": stream(POINTER, BOUND),
        "apps/shop/app.yaml": GREEDY,
    }
    report = report_of(repository(tmp_path, files))
    assert verdicts(report).items() >= {"mail/web": "patched", "shop/greedy": "allowed"}.items()
    assert [name for _, name in not_judged(report)] == ["elsewhere"]


def test_variables_that_cannot_change_a_verdict(tmp_path):
    def in_variable_namespace(text):
        return text.replace("metadata:\n", "metadata:\n  namespace: ${NS}\n", 1)

    claim = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata:\n  name: ${NAME}\n"
    named = GREEDY.replace("greedy", "${APP}").replace("app-secrets", "${APP}-secret")
    assert set(verdicts(report_of("-", stdin=stream(claim, named))).values()) == {"allowed"}
    together = stream(*map(in_variable_namespace, [POINTER, BOUND, GREEDY]))
    assert list(verdicts(report_of("-", stdin=together, status=1)).values()) == ["allowed", "patched", "denied"]
    apart = stream(POINTER, in_variable_namespace(BOUND))
    assert not_judged(report_of("-", stdin=apart)) == [("Deployment", "web")]
    assert "unrendered template" in check("-", stdin=POINTER.replace("app-secrets", "${SECRET}")).stderr


def test_other_tools_files_are_counted(tmp_path):
    others = {
        ".vscode/settings.json": '{\n  // kind of JSON\n  "yaml.schemas": {"kubernetes": "*.yaml",},\n}\n',
        ".sops.yaml": "creation_rules:\n  - encrypted_regex: ^(data|stringData)$\n",
        "Taskfile.yaml": "tasks:\n  a: {cmd: {{.CLI_ARGS}}}\n  a: 1\n",
        "lint.yaml": "apiVersion: lint.example.com/v1\nkind: Config\nstrict: true\n",
        "talos.yaml": "machine: {}\n---\napiVersion: v1alpha1\nkind: HostnameConfig\nhostname: a\n",
        "datasources.yaml": "apiVersion: 1\ndatasources: []\n",
        "latin1.yml": b"author: Ren\xe9\n",
    }
    secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: a}\nstringData: {a: 'ENC[AES256_GCM,data:eA==]'}\n"
    files = {
        "app.yaml": UNBOUND,
        "secret.sops.yaml": secret + SOPS,
        "whole.sops.yaml": "apiVersion: ENC[AES256_GCM,data:eA==]\nkind: ENC[AES256_GCM,data:eA==]\nmetadata: {}\n"
        + SOPS,
    }
    run("helm", "create", repository(tmp_path, others | files) / "shop")
    report = report_of(tmp_path)
    assert list(verdicts(report)) == ["default/web", "default/a"]
    assert set(report["skipped"]) >= {str(tmp_path / name) for name in others}
    assert not_judged(report) == [("Helm chart", "shop"), ("SOPS-encrypted object", "whole.sops.yaml")]


@pytest.mark.parametrize("content", [GREEDY + "\tx: [", GREEDY.encode("utf-16-le"), GREEDY.replace("kind:", "kind")])
def test_a_broken_manifest_in_a_folder_is_still_an_error_and_names_exclude(tmp_path, content):
    done = check(repository(tmp_path, {"app.yaml": UNBOUND, "bad.yaml": content}))
    assert done.returncode == 2
    assert done.stderr.startswith(f"{tmp_path}/bad.yaml:") and "--exclude" in done.stderr
    assert "--exclude" not in check(tmp_path / "bad.yaml").stderr


UNKNOWN = stream(
    custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", "grafana"),
    custom("helm.toolkit.fluxcd.io/v2", "HelmRelease", "loki"),
    custom("example.com/v1", "Worker", template={"spec": {"containers": [{"name": "a"}]}}),
    custom("example.com/v1", "Database"),
    custom("cert-manager.io/v1", "Certificate"),
    custom("apiextensions.k8s.io/v1", "CustomResourceDefinition", containers=[]),
)


@pytest.mark.parametrize("form", ["text", "junit", "sarif", "github"])
def test_what_may_make_pods_is_named_by_kind(form):
    done = check("-o", form, "-", stdin=UNKNOWN)
    assert done.returncode == 0
    for words in ("HelmRelease (2): grafana, loki", "helm template", "Worker (1)", "under workloads", "Database (1)"):
        assert words in done.stdout
    assert "4 not judged" in done.stdout


def test_findings_name_helms_template_and_a_chart_may_leave_its_namespace(tmp_path):
    files = {
        "Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n",
        "templates/app.yaml": stream(UNBOUND.replace("name: web", "name: web\n  namespace: other"), GREEDY),
        "templates/pointer.yaml": POINTER,
    }
    rendered = run("helm", "template", repository(tmp_path, files), "-n", "apps").stdout
    template = "shop/templates/app.yaml"

    def output(form):
        return check("-n", "apps", "-o", form, "-", stdin=rendered).stdout

    report = json.loads(output("json"))
    assert verdicts(report) == {"apps/mailer": "allowed", "other/web": "allowed", "apps/greedy": "denied"}
    assert [each["template"] for each in report["results"]] == ["shop/templates/pointer.yaml", template, template]
    assert f"\n{template} (<stdin>:" in output("text")
    assert f"::error file={template},line=1," in output("github")
    assert ElementTree.fromstring(output("junit")).find(".//failure/..").get("file") == template
    denial = json.loads(output("sarif"))["runs"][0]["results"][-1]
    assert denial["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == template
    after = report_of("-", stdin=stream(rendered, UNBOUND), status=1)["results"][-1]
    assert "template" not in after


def taking(key):
    return UNBOUND + f"          env: [{{name: A, valueFrom: {{secretKeyRef: {{name: db, key: '{key}'}}}}}}]\n"


def status_of_build(folder):
    return check("-", stdin=run("kustomize", "build", folder).stdout).returncode


def flux(**spec):
    return custom("kustomize.toolkit.fluxcd.io/v1", "Kustomization", **spec)


def argo(name="a", **spec):
    return custom("argoproj.io/v1alpha1", "Application", name, destination={"namespace": name}, **spec)


USER = grant_pointer("db/user")
ADMIN = grant_pointer("db/admin", name="debug")
KEY = "spec.template.spec.containers.0.env.0.valueFrom.secretKeyRef.key"
TO_ADMIN = [
    {"target": {"kind": "Deployment"}, "patch": f"[{{op: replace, path: /{KEY.replace('.', '/')}, value: admin}}]"}
]


@pytest.mark.parametrize("way", ["../base", "link"])
def test_an_overlay_alone_is_read_with_all_that_it_lists(tmp_path, way):
    files = {
        "base/web.manifest": taking("admin"),
        "base/unlisted.yaml": "kind: Pod\nmetadata: [",
        "base/kustomization.yaml": {
            "resources": ["web.manifest"],
            "configMapGenerator": [{"name": "source", "files": ["web.manifest"]}],
        },
        "prod/pointer.yaml": USER,
        "prod/kustomization.yaml": {"resources": [way, "pointer.yaml"], "namespace": "shop"},
    }
    prod = repository(tmp_path, files) / "prod"
    (prod / "link").symlink_to("../base")
    assert status_of_build(prod) == 1
    assert verdicts(report_of(prod, status=1)) == {"shop/web": "denied"}
    assert "Deployment" in run(PINHOLE, "who-can", "-n", "shop", "db", prod, check=False).stdout
    report = report_of("--exclude", way.removeprefix("../"), prod)
    assert (len(report["results"]), not_judged(report)) == (1, [])


def test_what_a_kustomization_lists_and_cannot_be_read_is_named(tmp_path):
    listed = ["pointer.yaml", "https://me:hunter2@example.invalid/x.yaml?token=hunter2", "gone.yaml", "one", "two"]
    content = {"resources": listed, "helmCharts": [{"name": "redis"}], "generators": ["plugin.yaml"]}
    repository(tmp_path, {"pointer.yaml": USER, "kustomization.yaml": content})
    for name in ("one", "two"):
        (tmp_path / name).symlink_to(".")
    report = report_of(tmp_path)
    assert not_judged(report) == [
        ("Helm chart", "redis"),
        ("kustomize generator", "kustomization.yaml"),
        ("remote or missing resource", "gone.yaml"),
        ("remote or missing resource", "x.yaml"),
    ]
    assert "hunter2" not in json.dumps(report)


REPLACEMENT = {
    "source": {"kind": "ConfigMap", "fieldPath": "metadata.name"},
    "targets": [{"select": {"kind": "Deployment"}, "fieldPaths": [KEY]}],
}
GENERATED = {"name": "more", "literals": ["selector=app=web", "grants=no slash"]}
MARKED = {"labels": {"pinhole.dev/active": "v1"}}
MERGED = {"name": "web", "behavior": "merge", "literals": ["grants=db/other"]}


@pytest.mark.parametrize(
    ("change", "kind"),
    [
        ({"replacements": [REPLACEMENT]}, "kustomize replacement"),
        ({"replacements": [{"path": "replacement.yaml"}]}, "kustomize replacement"),
        ({"configMapGenerator": [GENERATED | {"options": MARKED}]}, "generated pointer"),
        ({"configMapGenerator": [GENERATED], "generatorOptions": MARKED}, "generated pointer"),
        ({"configMapGenerator": [MERGED]}, "ConfigMap"),
        ({"labels": [{"pairs": {"pinhole.dev/active": "v2"}}]}, "kustomize change of names or labels"),
    ],
)
def test_a_change_that_gets_the_build_denied_is_named(tmp_path, change, kind):
    files = {
        "all.yaml": stream(USER, taking("user")),
        "replacement.yaml": REPLACEMENT,
        "kustomization.yaml": {"resources": ["all.yaml"], **change},
    }
    assert [each for each, _ in not_judged(report_of(repository(tmp_path, files)))] == [kind]
    assert status_of_build(tmp_path) == 1


@pytest.mark.parametrize(
    ("deployer", "kind"),
    [
        (flux(path="app", patches=TO_ADMIN), "kustomize patch"),
        (flux(path="app", namePrefix="x-"), "kustomize change of names or labels"),
        (flux(path="app", components=["../elsewhere"]), "remote or missing resource"),
        (argo(source={"path": "app", "kustomize": {"patches": TO_ADMIN}}), "kustomize patch"),
        (argo(sources=[{"path": "app"}, {"chart": "redis"}]), "Application"),
        (argo(source={"path": "app", "plugin": {}}), "Application"),
    ],
)
def test_what_a_deployer_changes_is_named(tmp_path, deployer, kind):
    files = {"app/all.yaml": stream(USER, taking("user")), "clusters/prod.yaml": deployer}
    assert [each for each, _ in not_judged(report_of(repository(tmp_path, files)))] == [kind]


def test_an_application_with_several_sources(tmp_path):
    files = {
        "argo.yaml": stream(*(argo(name, sources=[{"ref": "values"}, {"path": name}]) for name in "ab")),
        "a/all.yaml": stream(USER, taking("user")),
        "b/web.yaml": taking("admin"),
    }
    report = report_of(repository(tmp_path, files))
    assert (verdicts(report)["b/web"], not_judged(report)) == ("allowed", [])


@pytest.mark.parametrize("staging", [{"resources": ["../base", "debug.yaml"]}, {"resources": ["../base"]}])
def test_a_pointer_that_a_build_lacks_does_not_count_in_silence(tmp_path, staging):
    files = {
        "base/all.yaml": stream(USER, taking("admin")),
        "base/kustomization.yaml": {"resources": ["all.yaml"]},
        "prod/kustomization.yaml": {"resources": ["../base"]},
        "staging/debug.yaml": ADMIN,
        "staging/kustomization.yaml": staging,
    }
    assert not_judged(report_of(repository(tmp_path, files))) == [("Deployment", "web")]
    assert status_of_build(tmp_path / "prod") == 1


def test_pointers_that_are_applied_on_their_own_count(tmp_path):
    files = {
        "app/web.yaml": taking("admin"),
        "app/kustomization.yaml": {"resources": ["web.yaml"]},
        "grants/debug.yaml": ADMIN,
        "grants/kustomization.yaml": {"resources": ["debug.yaml"]},
        "plain/user.yaml": USER,
    }
    assert not_judged(report_of(repository(tmp_path, files))) == []


@pytest.mark.parametrize(
    "more",
    [
        {"app/kustomization.yaml": {"resources": ["../base"], "namespace": "shop"}},
        {"app/kustomization.yaml": {"resources": ["../base"], "images": [{"name": "example.com/web", "newTag": "2"}]}},
        {"app/kustomization.yaml": {"resources": ["../base"], "secretGenerator": [{"name": "db"}]}},
        {"app/old.yaml": GREEDY},
        {"flux.yaml": flux(path="app", targetNamespace="shop")},
        {"argo.yaml": argo(source={"path": "app"})},
    ],
)
def test_render_prints_what_the_build_gives_or_nothing(tmp_path, more):
    files = {
        "base/web.yaml": UNBOUND,
        "base/kustomization.yaml": {"resources": ["web.yaml"]},
        "app/kustomization.yaml": {"resources": ["../base"]},
    }
    app = repository(tmp_path, files) / "app"
    assert yaml.safe_load(render(app).stdout) == yaml.safe_load(run("kustomize", "build", app).stdout)
    done = render(repository(tmp_path, more))
    assert (done.returncode, done.stdout) == (2, "")
    assert "pinhole render -" in done.stderr


def listing(entries):
    metadata = {"name": "shop", "annotations": {"pinhole.dev/protected-secrets": entries}}
    return yaml.dump({"apiVersion": "v1", "kind": "Namespace", "metadata": metadata})


@pytest.mark.parametrize(
    ("text", "status", "kinds"),
    [
        (taking("user").replace("app: web", "app: ${APP}"), 0, ["Deployment"]),
        (taking("${KEY}"), 0, ["Deployment"]),
        (taking("admin").replace("name: web", "name: web\n  namespace: ${NS}"), 0, ["Deployment"]),
        (listing("db,${MORE}"), 0, ["Namespace"]),
        (listing("db,No!"), 1, []),
        (taking("admin").replace("        app: web", "        app: web\n        version: ${V}"), 1, []),
        (taking("${KEY}").replace("app: web", "app: other"), 1, []),
        (custom("sparkoperator.k8s.io/v1beta2", "SparkApplication"), 0, ["SparkApplication"]),
        (custom("gateway.networking.k8s.io/v1", "HTTPRoute"), 0, []),
    ],
)
def test_only_what_cannot_be_known_is_not_judged(text, status, kinds):
    assert [kind for kind, _ in not_judged(report_of("-", stdin=stream(USER, text), status=status))] == kinds


def test_an_editors_lock_and_a_repository_of_charts_fail_no_run(tmp_path):
    repository(tmp_path, {"shop/Chart.yaml": "apiVersion: v2\nname: shop\nversion: 1.0.0\n"})
    (tmp_path / ".#pointer.yaml").symlink_to("me@host.123")
    report = report_of(tmp_path)
    assert not_judged(report) == [("Helm chart", "shop")]
    assert str(tmp_path / ".#pointer.yaml") in report["skipped"]
    assert check(tmp_path / "shop").returncode == 2


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("selector:\n  serviceAccount: web\n  grants: db/user", "give it a value, or remove the key"),
        ("selector: app=web\n  grants:", 'write "" to revoke everything'),
        ("secret: db\n  items:", 'write "" to revoke everything'),
        ("selector: *\n  grants: db/user", "put it in quotes"),
        ("selector: !canary\n  grants: db/user", "put it in quotes"),
        ("selector: !canary app=web\n  grants: db/user", "put it in quotes"),
        ("selector: app=web\n  grants: db/user\n  revision:", None),
    ],
)
def test_a_pointers_value_that_yaml_or_a_tool_would_change_is_refused(data, words):
    done = check("-", stdin=USER.partition("selector")[0] + data + "\n")
    assert done.returncode == (2 if words else 0)
    assert not words or (words in done.stderr and done.stderr.startswith(("<stdin>:7:", "<stdin>:8:")))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("labels", "annotations", "this is an annotation"),
        ("active", "activ", "misspelt"),
        ("pinhole.dev", "pinhole.io", "misspelt"),
        ("active: v1", "active: null", "has no value"),
        ("pinhole.dev/active", "team", "lacks the label"),
    ],
)
def test_a_config_map_that_looks_meant_as_a_pointer_gets_a_warning(old, new, words):
    (finding,) = report_of("-", stdin=USER.replace(old, new))["results"][0]["findings"]
    assert finding["severity"] == "warning" and words in finding["message"]
