//! Rule files and surfaces, as the command finds and reports them.

use std::fs;

use crate::{Folder, stderr};

/// A rule in which state 1 becomes 2, 2 becomes 3, and 3 becomes `last`.
fn counting(last: u8) -> String {
    let variables = ["a", "b", "c", "d"].map(|name| format!("var {name}={{0,1,2,3}}\n")).concat();
    let table = format!("{variables}1,a,b,c,d,2\n2,a,b,c,d,3\n3,a,b,c,d,{last}\n");
    format!("@RULE Counting\n@TABLE\nn_states:4\nneighborhood:vonNeumann\nsymmetries:none\n{table}")
}

const PATTERN: &str = "x = 3, y = 1, rule = Counting\n2AC!\n";

#[test]
fn a_rule_is_found_in_the_pattern_then_beside_it_then_in_a_folder() {
    let folder = Folder::new();
    let states = |options: &str| {
        folder.run(&format!("in.rle --generations 1 {options}"))["states"].to_string()
    };
    folder.write("in.rle", PATTERN);
    fs::create_dir(folder.path("mine")).unwrap();
    let message =
        stderr(&folder.command("run in.rle --rules mine --generations 1").output().unwrap());
    assert!(message.contains("no Counting.rule in") && message.contains(" or mine"), "{message}");

    folder.write("mine/Counting.rule", counting(0));
    assert_eq!(states("--rules mine"), "[0,0,2,0]");
    folder.write("Counting.rule", counting(1));
    assert_eq!(states("--rules mine"), "[0,1,2,0]");
    folder.write("in.rle", format!("{PATTERN}\n{}", counting(2)));
    assert_eq!(states("--rules mine"), "[0,0,3,0]");
    assert_eq!(states("--rule mine/Counting.rule"), "[0,0,2,0]");
    folder.write("LOUD.RULE", counting(0));
    assert_eq!(states("--rule LOUD.RULE"), "[0,0,2,0]");
}

#[test]
fn statistics_have_every_state_and_an_edited_rule_is_another_run() {
    let folder = Folder::new();
    folder.write("in.rle", PATTERN);
    folder.write("Counting.rule", counting(1));
    let run =
        "run in.rle --engine cpu --stats s.csv --every 2 --checkpoint c.tlife --to-generation";
    folder.stdout(&format!("{run} 3"));
    folder.stdout(&format!("{run} 4"));
    let rows = folder.read("s.csv");
    assert!(rows.lines().skip(1).eq(["0,3,,2,0,1", "2,3,,0,1,2", "4,3,,1,2,0"]), "{rows}");
    folder.write("Counting.rule", counting(0));
    assert_eq!(folder.json(&format!("{run} 5"))["population"], 0);
}

#[test]
fn a_surface_has_a_name_or_gollys_spelling_and_a_size_keeps_it() {
    let folder = Folder::new();
    let surface = |options: &str| {
        let json = folder.run(&format!("{options} --generations 8"));
        format!("{} {}", json["surface"].as_str().unwrap_or("torus"), json["width"])
    };
    assert_eq!(surface("glider --surface bounded --size 30 -o walls.rle"), "bounded 30");
    assert_eq!(surface("walls.rle --size 40"), "bounded 40");
    assert_eq!(surface("walls.rle --surface torus"), "torus 30");
    assert_eq!(surface("glider --surface K100*,80"), "K100*,80 100");
    assert_eq!(surface("glider --rule Life:S20 --size 30"), "S30 30");
    assert_eq!(surface("glider --surface T0,9"), "T0,9 3");
    folder.stdout("verify --surface C40,30 --soup 0.5 --seed 1 --rule WireWorld --engine cpu");
    assert_eq!(folder.run("glider --surface P9,9 --until-stable")["population"], 4);
    for (arguments, cause) in [
        ("run glider --surface K9,9 --size 20 --generations 1", "has its size"),
        ("run glider --surface T0,9 --engine hashlife --generations 1", "only on the plane"),
        ("run glider --surface S9 --generations 1 --census c.csv", "no census on a 9x9 sphere"),
        ("soups --size 9 --surface klein --soup 0.5 --count 1", "not on a 9x9 Klein bottle"),
    ] {
        let message = stderr(&folder.command(arguments).output().unwrap());
        assert!(message.contains(cause), "{arguments}: {message}");
    }
}
