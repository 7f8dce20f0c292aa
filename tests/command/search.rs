//! `search`.

use super::*;

const SEARCH: &str = "search --root k_test --census c.csv --count";

#[test]
fn a_search_reports_its_census_its_rare_finds_and_its_soups() {
    let folder = Folder::new();
    let output = folder
        .command("search --root k_test --symmetry D8_1 --count 6000 --census c.csv --json")
        .output()
        .unwrap();
    let json: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!((&json["soups"], &json["engine"]), (&6000.into(), &"cpu".into()));
    let census = folder.read("c.csv");
    assert!(census.starts_with("apgcode,name,count,share,soups\nx"), "{census}");
    let counts =
        census.lines().filter(|row| row.starts_with('x')).map(|row| row.split(',').nth(2).unwrap());
    assert_eq!(json["objects"], counts.map(|count| count.parse::<u64>().unwrap()).sum::<u64>());

    let [code, rle] = ["apgcode", "rle"].map(|key| json["rare"][0][key].as_str().unwrap());
    assert!(stderr(&output).contains(code) && stderr(&output).contains(rle.trim()));
    folder.write("find.rle", rle);
    assert_eq!(folder.json("identify find.rle")["apgcode"], code);
    let longest = &json["longest"][0];
    folder.write(
        "soup.rle",
        folder.stdout(&format!("search --root k_test --symmetry D8_1 --show {}", longest["soup"])),
    );
    assert_eq!(
        folder.json("identify soup.rle --generations 99999")["transient"],
        longest["generations"]
    );
}

#[test]
fn the_same_command_carries_on_and_anything_else_is_kept() {
    let folder = Folder::new();
    let whole = folder.stdout("search --root k_test --count 500 --census -");
    folder.write("c.csv", "my notes");
    folder.stdout(&format!("{SEARCH} 200"));
    // The root may be left out, and a spreadsheet may have saved the file.
    folder.write("c.csv", folder.read("c.csv").replace('\n', "\r\n"));
    assert_eq!(folder.json("search --census c.csv --count 400")["root"], "k_test");
    folder.stdout(&format!("{SEARCH} 500"));
    assert_eq!(folder.json(&format!("{SEARCH} 9"))["soups"], 500);
    assert_eq!(folder.read("c.csv"), whole);
    let files = folder.files();
    assert!(files.values().any(|bytes| bytes == b"my notes"));
    assert_eq!(folder.names().split(' ').count(), 3, "{}", folder.names());
    for other in ["--root other", "--symmetry C2_1", "--rule HighLife"] {
        assert!(
            folder
                .refusal(&format!("search --census c.csv --count 600 {other}"), 2)
                .contains("k_test")
        );
    }
    assert_eq!(folder.files(), files);
    assert!(folder.refusal("search --count 1 --rule B3/S23:T9,9", 2).contains("on the plane"));
}

#[cfg(unix)]
#[test]
fn ctrl_c_keeps_the_census() {
    use std::io::{BufRead, BufReader};

    let folder = Folder::new();
    let mut endless =
        folder.command("search --root k_test --symmetry D8_1 --census c.csv --count 999999999");
    let mut child = endless
        .stdout(std::process::Stdio::null())
        .stderr(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    let mut notes = BufReader::new(child.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(notes.any(|line| line.starts_with("found in soup")));
    assert!(folder.shell(&format!("kill -INT {}", child.id())).status.success());
    assert!(notes.last().unwrap().contains("the same command carries on"));
    assert_eq!(child.wait().unwrap().code(), Some(130));
    let search = |count: u64, file: &str| {
        folder
            .json(&format!("search --root k_test --symmetry D8_1 --count {count} --census {file}"))
    };
    let count = search(1, "c.csv")["soups"].as_u64().unwrap() + 50;
    assert_eq!(search(count, "c.csv")["longest"], search(count, "whole.csv")["longest"]);
    assert_eq!(folder.read("c.csv"), folder.read("whole.csv"));
}
