//! What differs when the output is a terminal.

use std::fs::File;
use std::io::Read;
use std::process::Stdio;

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use crate::run::{BINARY, Folder, unhex, words};

/// The exit status, and what reached the terminal from both outputs.
fn on_terminal(folder: &Folder, line: &str, no_color: &str) -> (Option<i32>, String) {
    let screen = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY | OpenptFlags::CLOEXEC).unwrap();
    grantpt(&screen).and_then(|()| unlockpt(&screen)).unwrap();
    let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
    let terminal = rustix::fs::open(ptsname(&screen, Vec::new()).unwrap(), flags, Mode::empty());
    let terminal = terminal.unwrap();
    let mut child = (folder.command(BINARY).args(words(line)).env("NO_COLOR", no_color))
        .args(["--proto", "shop.proto", "--type", "Order"])
        .stdin(Stdio::null())
        .stdout(terminal.try_clone().unwrap())
        .stderr(terminal)
        .spawn()
        .unwrap();
    let mut shown = Vec::new();
    // Linux reports the end of a terminal as an error.
    let _ = File::from(screen).read_to_end(&mut shown);
    (child.wait().unwrap().code(), String::from_utf8(shown).unwrap().replace("\r\n", "\n"))
}

#[test]
fn control_characters_are_escaped_only_on_a_terminal() {
    let folder = Folder::new().with("a.json", r#"{"buyerName": "\u001b[2J\u009b\u202eé"}"#);
    let piped = folder.order("get buyer_name a.json", "").text();
    assert_eq!(piped, "\u{1b}[2J\u{9b}\u{202e}é\n");
    for line in ["get buyer_name a.json", "convert a.json --unicode", "convert a.json --to json"] {
        let (status, shown) = on_terminal(&folder, line, "");
        assert!(status == Some(0) && shown.contains(r"\u001b[2J\u009b\u202eé"), "{shown:?}");
    }
}

#[test]
fn colour_needs_a_terminal_and_obeys_no_color() {
    let folder = Folder::new().with("a", "").with("b", unhex("0801"));
    assert_eq!(on_terminal(&folder, "diff a b", "1"), (Some(1), "added: id: 1\n".to_owned()));
    assert!(on_terminal(&folder, "diff a b", "").1.contains("\x1b[32madded: id: 1\x1b[0m"));
}

#[test]
fn binary_output_is_not_sent_to_a_terminal() {
    let (status, shown) = on_terminal(&Folder::new(), "convert --to binpb", "1");
    assert!(status == Some(2) && shown.contains("-o FILE"), "{shown}");
}
