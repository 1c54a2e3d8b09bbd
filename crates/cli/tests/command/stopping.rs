//! What is kept when a run ends early: by a fault, a closed pipe or a signal.

use std::io::{BufRead, BufReader, Read, Write};
use std::process::{Child, Stdio};

use crate::run::{BINARY, Folder, unhex, words};

fn start(folder: &Folder, line: &str) -> Child {
    let mut command = folder.command(BINARY);
    command.args(words(line)).args(["--proto", "shop.proto", "-t", "Order"]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

#[test]
fn rejects_outlast_a_cut_last_record() {
    let folder = Folder::new();
    let ended =
        folder.order("get id --in-framing delimited --rejects bad.bin", unhex("0108 020802 0908"));
    assert!(ended.stderr.contains("1 record rejected"), "{}", ended.stderr);
    assert_eq!(ended.ended(1, "record 3"), "2\n");
    assert_eq!(folder.read("bad.bin"), unhex("0108"));
    folder
        .order("edit --from json --rejects bad.json", r#"[{"id": true}, {},"#)
        .ended(1, "record 3");
    assert_eq!(folder.read("bad.json"), b"[\n{\"id\": true}\n]\n");
}

#[test]
fn earlier_rejects_stay_if_the_run_fails_before_it_has_any() {
    let folder = Folder::new().with("bad.jsonl", "earlier\n");
    folder.order("convert absent.jsonl --rejects bad.jsonl", "").refused(1, "absent.jsonl");
    assert_eq!(folder.read("bad.jsonl"), b"earlier\n");
}

#[test]
fn a_closed_pipe_keeps_the_rejects_and_is_an_error_if_it_is_theirs() {
    let folder = Folder::new().with("in.jsonl", format!("bad\n{}", "{}\n".repeat(100_000)));
    let close_early = |line| {
        let mut child = start(&folder, line);
        child.stdout.take().unwrap().read_exact(&mut [0]).unwrap();
        child.wait().unwrap().code()
    };
    assert_eq!(close_early("convert in.jsonl --rejects bad.jsonl"), Some(0));
    assert_eq!(folder.read("bad.jsonl"), b"bad\n");
    std::fs::write(folder.path("in.jsonl"), "bad\n".repeat(100_000)).unwrap();
    assert_eq!(close_early("convert in.jsonl --rejects - -o out.jsonl"), Some(1));
    assert!(!folder.path("out.jsonl").exists());
}

#[cfg(unix)]
#[test]
fn rejects_are_complete_after_a_signal() {
    use std::os::unix::process::ExitStatusExt;

    for (signal, name) in [(2, "bad.jsonl.gz"), (15, "bad.jsonl.zst"), (9, "bad.jsonl")] {
        let folder = Folder::new();
        let mut child = start(&folder, &format!("get id --in-framing lines --rejects {name}"));
        let (mut stdin, mut line) = (child.stdin.take().unwrap(), String::new());
        stdin.write_all(b"{\"other\": 1}\n{\"id\": 7}\n").unwrap();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
        let kill = format!("kill -{signal} {}", child.id());
        assert!(folder.command("sh").args(["-c", &kill]).status().unwrap().success());
        assert_eq!((line.as_str(), child.wait().unwrap().signal()), ("7\n", Some(signal)));
        let kept = folder.run(&format!("convert -t Struct {name} --to json"), "").text();
        assert_eq!(kept, "{\"other\":1.0}\n");
    }
}

/// The signal is sent as soon as the file starts to change, which is while the copy is under way.
#[cfg(unix)]
#[test]
fn a_signal_does_not_tear_a_file_with_two_names() {
    let blob = |id: &str| [unhex(id), unhex("42 80808008"), vec![b'x'; 16 << 20]].concat();
    let (old, new) = (blob("0801"), blob("088001"));
    let folder = Folder::new().with("a.binpb", &old);
    std::fs::hard_link(folder.path("a.binpb"), folder.path("b.binpb")).unwrap();
    let mut child = start(&folder, "edit a.binpb -o a.binpb --set id=128");
    // A shell that is waiting already sends the signal sooner than a new process would.
    let kill = format!("read _; kill -2 {}", child.id());
    let mut killer =
        folder.command("sh").args(["-c", &kill]).stdin(Stdio::piped()).spawn().unwrap();
    let began = std::time::Instant::now();
    while std::fs::metadata(folder.path("b.binpb")).unwrap().len() == old.len() as u64 {
        assert!(began.elapsed().as_secs() < 60, "the file never changed");
        std::thread::yield_now();
    }
    drop(killer.stdin.take());
    killer.wait().unwrap();
    child.wait().unwrap();
    assert!(folder.read("b.binpb") == new);
}
