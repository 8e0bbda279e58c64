"""`relucc view`: the page in headless Chromium, and the DOT file in Graphviz."""

import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

from command_line import ROOT, compile_corpus, compile_file, compile_text, relucc
from relucc import compile as compile_circuit
from relucc import program

ADDER = ROOT / "examples" / "adder4.circ"
ODD_NAMES = [
    "</script><script>document.title='ran'</script>",
    "<img src=x onerror=\"document.title='ran'\">",
    "<!-- @DATA@ &amp; ${x} \u2028 é",
    'a"]; x -> y [label="\\N\\',
    "__proto__",
]


def installed(*names):
    paths = [path for name in names if (path := shutil.which(name))]
    return paths[0] if paths else pytest.skip(f"{names[0]} is not installed")


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=installed("chromium", "chromium-browser"))


@pytest.fixture
def view(browser):
    """Opens a network's page offline. It must load nothing else, and raise no error."""
    page = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    problems, requests = [], []
    page.on("pageerror", lambda error: problems.append(error.message))
    page.on("console", lambda message: problems.append(message.text))
    page.on("request", lambda request: requests.append(request.url))

    def open_page(network, *options, fragment=""):
        relucc("view", network, "-o", network.with_suffix(".html"), *options)
        page.goto(network.with_suffix(".html").as_uri() + fragment)
        return page

    yield open_page
    page.close()
    assert (problems, len(requests)) == ([], 1)


def names(page, selector):
    return page.locator(selector).evaluate_all("nodes => nodes.map(node => node.dataset.name)")


def shown_values(page, pane):
    titles = page.locator(f"#{pane} .node > title").all_text_contents()
    return dict(title.rsplit(" = ", 1) for title in titles)


def odd_circuit():
    quoted = ['"' + name.replace("\\", "\\\\").replace('"', '\\"') + '"' for name in ODD_NAMES]
    a, b, both, either, output = quoted
    return (
        f"input {a} : bit\ninput {b} : bit\n{both} = and {a} {b}\n{either} = or {both} {b}\n"
        f"output {output} = {either}\n"
    )


def test_editing_an_input_updates_every_value(tmp_path, view):
    network = compile_file(tmp_path, ADDER, "--optimize", "none")
    page = view(network)
    page.get_by_label("a", exact=True).fill("0xb")
    page.get_by_label("b", exact=True).fill("6")
    page.get_by_label("b[0]").click()
    assert page.locator("#outputs output").text_content() == "18"
    traced = [line.split() for line in relucc("trace", network, "a=11", "b=7").splitlines()[1:]]
    assert shown_values(page, "circuit") == {words[0]: words[-1] for words in traced}
    assert [shown_values(page, "network")[f"sum[{bit}]"] for bit in range(5)] == list("01001")

    page.get_by_label("a", exact=True).fill("16")
    assert "4 bits" in page.get_by_role("alert").text_content()
    assert page.locator("#outputs output").text_content() == "18"


def test_a_gate_lights_its_neurons_and_a_neuron_its_gate(tmp_path, view):
    page = view(compile_file(tmp_path, ADDER, "--optimize", "none"))
    page.get_by_label("a", exact=True).fill("1")
    page.get_by_label("b", exact=True).fill("1")
    page.locator('#circuit [data-name="sum0"]').click()
    assert names(page, "#network .node.lit") == ["n0"]
    assert names(page, "#network .node.read") == ["a[0]", "b[0]"]
    assert page.locator("#inspector .formula").all_text_contents() == [
        "n0 = relu(a[0] + b[0] − 1) = relu(1 + 1 − 1) = 1",
        "sum0 = a[0] + b[0] − 2·n0 = 1 + 1 − 2·1 = 0",
    ]
    page.locator('#network [data-name="n1"]').click()
    assert names(page, "#circuit .node.lit") == ["carry1"]
    page.keyboard.press("Escape")
    assert "How to read" in page.locator("#inspector").text_content()
    widths = page.locator("#widths title").all_text_contents()
    assert (widths[0], len(widths)) == ("layer 1: 8 neurons", 7)


def test_removed_wires_and_each_role_are_marked(tmp_path, view):
    network = compile_file(tmp_path, ADDER, "--layout", "mlp", "--restore")
    relucc("scramble", network, "-o", network)
    page = view(network, fragment="#pass2")
    assert "pass2" in names(page, "#circuit .node.removed.lit")
    assert "Optimisation merged" in page.locator("#inspector").text_content()
    assert page.locator("#inspector .formula .link").all_text_contents() == ["carry3"]
    legend = page.locator("#widths .legend li").all_text_contents()
    assert legend == ["logic", "copy", "restoration", "decoy"]


def test_a_short_window_keeps_the_inputs_and_the_selection_in_sight(tmp_path, view):
    network = compile_file(tmp_path, ADDER, "--patchable")
    relucc("scramble", network, "--off-kink", "-o", network)
    page = view(network, fragment="#carry2")
    page.set_viewport_size({"width": 1280, "height": 650})
    page.evaluate("page.draw()")
    for frame, parts in (("#ports", "#random"), ("#network .drawing", "#network .lit .body")):
        outer = page.locator(frame).bounding_box()
        boxes = [part.bounding_box() for part in page.locator(parts).all()]
        assert boxes
        for start, size in (("x", "width"), ("y", "height")):
            assert all(0 <= box[start] - outer[start] <= outer[size] - box[size] for box in boxes)


def test_numbers_are_exact(tmp_path, view):
    text = "input x : fixed<10>\ninput y : fixed<10>\nz = sub x y\noutput z\n"
    page = view(compile_text(tmp_path, text))
    page.get_by_label("x", exact=True).fill("-1000.5")
    page.get_by_label("y", exact=True).fill("0.0009765625")
    assert page.locator("#outputs output").text_content() == "-1000.5009765625"
    page.get_by_label("y", exact=True).fill("0.1")
    assert "multiple of 0.0009765625" in page.get_by_role("alert").text_content()


def test_a_signed_port_takes_negative_numbers(tmp_path, view):
    page = view(compile_text(tmp_path, "input x : bits<8> signed\ny = not x\noutput y\n"))
    page.get_by_label("x", exact=True).fill("-128")
    assert int(page.locator("#outputs output").text_content(), 0) == 127
    page.get_by_label("x", exact=True).fill("-129")
    assert "must be a whole number of 8 bits" in page.get_by_role("alert").text_content()


def test_a_network_with_no_circuit_is_shown_alone(tmp_path, view):
    network = compile_file(tmp_path, ADDER)
    tensors = load_file(network)
    with safe_open(network, "np") as file:
        metadata = {name: file.metadata()[name] for name in ("format", "version", "ports")}
    bare = {name: tensors[name] for name in ("row_start", "source", "weight", "bias")}
    save_file(bare, network, metadata)
    page = view(network, fragment="#n0")
    assert page.locator("#circuit").is_hidden()
    assert "no valid certificate" in page.locator("#tagline").text_content()
    assert names(page, "#network .node.lit") == ["n0"]


def test_aes_opens_as_an_overview_to_go_into(tmp_path, view):
    page = view(compile_corpus(tmp_path, "bristol/aes_128.txt"))
    assert page.locator("canvas").count() == 2
    # FIPS 197, appendix C.1.
    page.get_by_label("i0").fill("0x000102030405060708090a0b0c0d0e0f")
    page.get_by_label("i1").fill("0x00112233445566778899aabbccddeeff")
    assert page.locator("#outputs output").text_content() == "0x69c4e0d86a7b0430d8cdb78070b4c55a"

    page.locator("#network canvas").click()
    (chosen,) = names(page, "#network .node.lit")
    assert 1 < page.locator("#network .node").count() < 50
    assert f"{chosen} = relu(" in page.locator("#inspector").text_content()
    page.locator("#inspector .formula .link").nth(1).click()
    assert names(page, "#network .node.lit") not in ([], [chosen])
    page.locator("#network .mode").click()
    assert page.locator("canvas").count() == 2
    page.evaluate("location.hash = '%4100'")
    page.locator('#circuit .lit[data-name="%4100"]').wait_for()


def edit_distance(a, b):
    row = list(range(len(b) + 1))
    for i, x in enumerate(a):
        new = [i + 1]
        for j, y in enumerate(b):
            new.append(min(row[j] + (x != y), row[j + 1] + 1, new[j] + 1))
        row = new
    return row[-1]


def overflowing(page):
    """The parts that must be scrolled, and the labels that are cut short."""
    return page.locator("html, .port-list, .drawing, .group").evaluate_all(
        """all => all.filter(x => x.scrollHeight > x.clientHeight || x.scrollWidth > x.clientWidth)
                     .map(x => x.id || x.textContent)"""
    )


def test_a_thousand_neurons_and_32_inputs_fit_the_window(tmp_path, view):
    net = compile_circuit(program(edit_distance, [range(4)] * 16, [range(4)] * 16), optimize="none")
    assert net.stats.neurons > 900
    net.save(tmp_path / "net.safetensors")
    page = view(tmp_path / "net.safetensors")
    assert (names(page, "#inputs .array"), overflowing(page)) == (["a", "b"], [])
    assert page.evaluate("page.networkPane.drawing.cell") >= 10
    drawn = page.evaluate("page.networkPane.drawing.tiles.flatMap(tile => tile.nodes)")
    assert sorted(drawn) == list(range(32 + net.stats.neurons + 1))
    assert page.evaluate(
        """(({tiles, width, height}) => tiles.every(
               tile => tile.x + tile.width <= width + 0.5 && tile.y + tile.height <= height
           ))(page.networkPane.drawing)"""
    )

    page.get_by_label("b_15", exact=True).fill("3")
    fields = page.locator("#inputs input").evaluate_all("all => all.map(x => Number(x.value))")
    expected = edit_distance(fields[:16], fields[16:])
    assert (fields[31], page.inner_text("#outputs output")) == (3, str(expected))

    scope = page.locator("#network button.group").nth(20).text_content()
    page.locator("#network button.group").nth(20).click()
    inside = [each for each in net.key()["neurons"] if each["name"].startswith(scope)]
    assert names(page, "#network .node") == [f"n{each['value'] - 32}" for each in inside] != []
    page.locator("#network .up").click()
    page.locator("#network .grouping").click()
    assert page.locator("#network .group").all_text_contents()[:3] == [
        "inputs",
        "layer 1",
        "layer 2",
    ]


def test_scopes_open_in_turn_and_many_are_joined(tmp_path, view):
    lines = ["input k : bits<8>"]
    for at in range(1, 91):
        before = f"w{at - 1}/u" if at > 1 else "k"
        lines += [f"scope w{at}", f"s = add {before} k", "t = xor s k", "u = not t"]
    network = compile_text(tmp_path, "\n".join([*lines, "output u\n"]), "--optimize", "none")
    page = view(network)
    groups = page.locator("#network button.group")
    assert (groups.count(), groups.first.text_content(), overflowing(page)) == (30, "w1 to w3", [])
    groups.nth(1).click()
    assert groups.all_text_contents() == ["w4", "w5", "w6"]
    page.locator("#network canvas").click(position={"x": 10, "y": 25})
    assert names(page, "#circuit .node.lit") == ["w4/s"]
    page.locator("#network .mode").click()
    assert page.inner_text("#network .status") == "Inside w4 to w6"
    page.get_by_role("combobox").fill("w77")
    page.keyboard.press("Enter")
    assert names(page, "#circuit .node") == ["w77/s", "w77/t", "w77/u"]
    page.keyboard.press("Escape")
    assert groups.count() == 30


def test_only_whole_arrays_of_one_type_are_shown_as_arrays(tmp_path, view):
    ports = {f"g_{i}_{j}": "num<0,9>" for j in range(3) for i in range(2)}
    ports |= {"x[1]": "bit", "x[0]": "bit", "gap_0": "bit", "gap_2": "bit", "i0": "bit"}
    ports |= {"i1": "bit", "mixed_0": "bit", "mixed_1": "bits<2>"}
    lines = [f'input "{name}" : {type}' for name, type in ports.items()]
    page = view(compile_text(tmp_path, "\n".join([*lines, 'output g_1_0\noutput "x[1]"\n'])))
    assert page.locator("#inputs .array > span").all_text_contents() == [
        "g[0…1][0…2] =",
        "x[0…1] =",
    ]
    assert names(page, "#inputs .row:nth-child(2) .port") == ["g_1_0", "g_1_1", "g_1_2"]
    assert names(page, "#inputs > .port") == list(ports)[8:]
    page.get_by_label("g_1_0").fill("7")
    bit = page.locator("#outputs .bit").inner_text()
    page.get_by_label("x[1]").and_(page.locator("button")).click()
    assert page.locator("#outputs output").first.inner_text() == "7"
    assert {bit, page.locator("#outputs .bit").inner_text()} == {"0", "1"}


@pytest.mark.parametrize(("type", "count"), [("bit", 200), ("bits<8>", 32), ("num<-99,99>", 32)])
def test_many_ports_that_are_no_array_fit_their_strip(tmp_path, view, type, count):
    lines = [f"input p{at}x : {type}" for at in range(count)]
    page = view(compile_text(tmp_path, "\n".join([*lines, "output p0x\n"])))
    assert (len(names(page, "#inputs > .port")), overflowing(page)) == (count, [])


def test_names_stay_text_on_the_page(tmp_path, view):
    network = compile_text(tmp_path, odd_circuit(), "--optimize", "none")
    page = view(network, "--title", ODD_NAMES[0])
    assert names(page, "#circuit .node") == ODD_NAMES
    for node in page.locator(".node").all():
        node.dispatch_event("click")
    page.get_by_role("combobox").fill(ODD_NAMES[1])
    page.keyboard.press("Enter")
    assert page.locator("#inspector h2 code").text_content().startswith(ODD_NAMES[1])
    assert page.locator("h1").text_content() == ODD_NAMES[0]
    assert page.title() == f"{ODD_NAMES[0]} · relucc"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)


def test_names_stay_text_in_graphviz(tmp_path):
    network = compile_text(tmp_path, odd_circuit(), "--optimize", "none")
    relucc("view", network, "-o", tmp_path / "net.dot")
    command = [installed("dot"), "-Tsvg", tmp_path / "net.dot"]
    drawing = ElementTree.fromstring(
        subprocess.run(command, capture_output=True, check=True).stdout
    )
    assert set(ODD_NAMES) <= {text.text for text in drawing.iterfind(".//{*}text")}
    assert len(drawing.findall(".//{*}g[@class='node']")) == 5 + 3


def test_the_clock_steps_a_cell(view, tmp_path):
    text = (
        "input add : bits<4>\nstate total : bits<4> = 9\nstate before : bits<4> = 1\n"
        "sum = add total add\nnext total = sum\nnext before = total\noutput before\n"
    )
    page = view(compile_text(tmp_path, text))

    def shown():
        registers = page.locator("#registers input").evaluate_all("all => all.map(x => x.value)")
        return registers, page.locator("#outputs output").first.inner_text()

    assert (names(page, "#inputs .port"), shown()) == (["add"], (["9", "1"], "1"))
    page.fill("#inputs input", "4")
    page.click("#clock")
    page.click("#clock")
    assert (shown(), page.inner_text("#step")) == ((["1", "13"], "13"), "step 2")
    page.click("#random")
    assert shown() == (["1", "13"], "13")
    page.click("#reset")
    assert (shown(), page.inner_text("#step")) == ((["9", "1"], "1"), "step 0")


def test_a_network_with_no_state_has_no_clock(view, tmp_path):
    assert view(compile_file(tmp_path, ADDER)).locator("#clock").is_hidden()
