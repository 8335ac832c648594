"""What differs on Windows, tried under Wine: `WORK_FOLDER FOLDER_OF_MODELS`. scripts/wine.sh runs this."""

import json
import os
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path

WORK, MODELS = (Path(word).resolve() for word in sys.argv[1:])
LINUX = Path("target/release/rigscope").resolve()
SAMPLE = Path("assets/sample-faulty.glb").resolve()
DRIVE = WORK / "prefix/drive_c"
FOLDER = "キャラ models"


def windows(*words, status=(0,)):
    run = subprocess.run(["wine", WORK / "rigscope.com", *words], capture_output=True, text=True)
    assert run.returncode in status, (words, run.returncode, run.stderr)
    return run


def linux(*words):
    return subprocess.run([LINUX, *words], capture_output=True, text=True)


def findings(run):
    file = json.loads(run.stdout)["files"][0]
    return sorted((each["code"], each["severity"]) for each in file.get("findings", []))


def same_results():
    models = sorted(each for each in MODELS.rglob("*") if each.suffix in (".glb", ".gltf", ".vrm", ".fbx", ".bvh"))
    assert models
    same_bytes = 0
    for model in models:
        theirs = linux("check", model, "--json")
        assert findings(windows("check", model, "--json", status=[theirs.returncode])) == findings(theirs), model
        outputs = [WORK / "windows.glb", WORK / "linux.glb"]
        status = linux("fix", model, "--all", "--force", "-o", outputs[1]).returncode
        windows("fix", model, "--all", "--force", "-o", outputs[0], status=[status])
        # The two systems round a sine differently, so a repair may differ in its last bit.
        if outputs[0].read_bytes() == outputs[1].read_bytes():
            same_bytes += 1
        else:
            assert linux("diff", *outputs).returncode == 0, model
    print(f"{len(models)} models have the same findings and repairs, {same_bytes} of them byte for byte")


def paths():
    shutil.copy(SAMPLE, DRIVE / FOLDER / "勇者 1.glb")
    windows("convert", f"C:\\{FOLDER}\\勇者 1.glb", "-o", f"C:\\{FOLDER}\\勇者 2.gltf")
    report = json.loads(windows("check", f"C:\\{FOLDER}\\*.gl*", "--json", status=[1]).stdout)
    assert [len(file["findings"]) > 0 for file in report["files"]] == [True, True]

    model = json.loads((DRIVE / FOLDER / "勇者 2.gltf").read_text())
    model["images"] = [{"uri": "skin.png"}]
    (DRIVE / FOLDER / "勇者 2.gltf").write_text(json.dumps(model))
    shutil.copy("screenshots/keys.png", DRIVE / FOLDER / "SKIN.PNG")
    windows("convert", f"C:\\{FOLDER}\\勇者 2.gltf", "-o", f"C:\\{FOLDER}\\packed.glb")
    assert (DRIVE / FOLDER / "SKIN.PNG").read_bytes() in (DRIVE / FOLDER / "packed.glb").read_bytes()


def held_open():
    held = shutil.copy(SAMPLE, DRIVE / "held.glb")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(["wine", WORK / "hold_open.exe", "C:\\held.glb"], **pipes) as holder:
        assert holder.stdout.readline().strip() == "held"
        assert "another program has it open" in windows("fix", "C:\\held.glb", "-o", "C:\\held.glb", status=[2]).stderr
    assert held.read_bytes() == SAMPLE.read_bytes() and not list(DRIVE.glob(".rigscope-*"))


def console():
    def subsystem(name):
        program = (WORK / name).read_bytes()
        return struct.unpack_from("<H", program, struct.unpack_from("<I", program, 0x3C)[0] + 92)[0]

    window, terminal = 2, 3
    assert (subsystem("rigscope.exe"), subsystem("rigscope.com")) == (window, terminal)
    run = subprocess.run(["wine", WORK / "rigscope.exe", "check", SAMPLE], capture_output=True, text=True)
    assert run.returncode == 1 and "weight-sum" in run.stdout


def wait_for(what, is_so):
    deadline = time.monotonic() + 120
    while not is_so():
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.5)


def xdotool(*words):
    return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout


def the_window():
    """Opens a file as "Open with" does, repairs it, is killed, restores the repair and saves it."""
    model = shutil.copy(SAMPLE, DRIVE / FOLDER / "hero.glb")
    home = DRIVE / "home"
    shutil.rmtree(home, ignore_errors=True)

    def start(*words):
        settings = os.environ | {"RIGSCOPE_HOME": "C:\\home"}
        return subprocess.Popen(["wine", WORK / "rigscope.exe", *words], env=settings)

    def press_until(keys, what, is_so):
        def is_so_after_press():
            for key in keys:
                xdotool(*key)
                time.sleep(2)
            return is_so()

        wait_for(what, is_so_after_press)

    def shows_hero():
        return xdotool("search", "--name", "hero.glb")

    program = start(f"C:\\{FOLDER}\\hero.glb")
    try:
        wait_for("the window", shows_hero)
        fix_all = [["key", "Escape", "ctrl+p"], ["type", "Fix All"], ["key", "Return"]]
        press_until(fix_all, "the recovery file", lambda: list(home.glob("recovery/*.json")))
        program.kill()
        wait_for("the kill", lambda: not shows_hero())
        assert model.read_bytes() == SAMPLE.read_bytes()

        program = start()
        press_until([["key", "Return"]], "the restored file", shows_hero)
        press_until([["key", "ctrl+s"]], "the save", lambda: linux("check", model).returncode == 0)
    finally:
        program.kill()


with subprocess.Popen(["openbox"], stderr=subprocess.DEVNULL) as manager:
    try:
        subprocess.run(["wineboot", "--init"], check=True, capture_output=True)
        shutil.rmtree(DRIVE / FOLDER, ignore_errors=True)
        (DRIVE / FOLDER).mkdir()
        for test in (paths, held_open, console, the_window, same_results):
            test()
            print(f"ok: {test.__name__}")
    finally:
        manager.terminate()
