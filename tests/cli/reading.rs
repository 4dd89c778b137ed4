use crate::common::{Workdir, column};

const ONES: &str = "1 1 1 1 1 1 1 1 1 1";
const FIVES: &str = "5 5 5 5 5 5 5 5 5 5";

fn utf16(text: &str, big_endian: bool) -> Vec<u8> {
    text.encode_utf16().flat_map(|unit| if big_endian { unit.to_be_bytes() } else { unit.to_le_bytes() }).collect()
}

/// The ways in which an editor or a shell saves the same text.
fn savings(text: &str) -> Vec<Vec<u8>> {
    let (windows, marked) = (text.replace('\n', "\r\n"), format!("\u{feff}{text}"));
    let plain = [
        text.to_owned(),
        text.replace('\n', "\r"),
        text.trim_end().to_owned(),
        text.replace('\n', "\n\n"),
        windows.clone(),
        marked.clone(),
    ];
    let wide = [utf16(&format!("\u{feff}{windows}"), false), utf16(&marked, true)];
    plain.map(String::into_bytes).into_iter().chain(wide).collect()
}

/// `ONES` and `FIVES` stand for those inputs.
fn corpus(template: &str) -> String {
    template.replace("ONES", ONES).replace("FIVES", FIVES)
}

#[test]
fn a_case_reads_the_same_however_it_was_saved() {
    let workdir = Workdir::new();
    let clean = workdir.link("data").read("data/samples/tag-chess/1.in");
    let respaced = ["\t", "\u{a0}", ", ", ",", "\n", "   "].map(|gap| clean.replace(' ', gap));
    for text in respaced.iter().chain([&clean.replace('\n', " \t\n"), &clean.replace('\n', " ")]) {
        for bytes in savings(text) {
            assert_eq!(workdir.feed("solve tag-chess", &bytes).exits(0).stdout, "33\n");
        }
    }
    workdir.feed("solve tag-chess", utf16(&clean, false)).exits(2).says("UTF-16 with no byte order mark");
    for bytes in savings(&clean) {
        workdir.feed("validate tag-chess -", &bytes).exits(0);
        workdir.feed("validate tag-chess - --strict", &bytes).exits(i32::from(bytes != clean.as_bytes()));
    }
}

#[test]
fn a_corpus_reads_the_same_after_a_spreadsheet() {
    let workdir = Workdir::new();
    let templates = [
        "case,input,answer\n1,ONES,133\n2,FIVES,130\n",
        "case;input;answer\n1;ONES;133,0\n2;FIVES;130\n",
        "case\tinput\tanswer\n1\tONES\t133.0\n\t\t\n2\tFIVES\t130.00\n",
        "sep=;\ncase;input;answer\n1;ONES;133\n2;FIVES;130\n;;\n",
        "\"case\",\"input\",\"answer\"\n\"1\",\"ONES\",\"133\"\n2, \"5,5,5,5,5\n5,5,5,5,5\" ,130\n",
        "윷놀이 \"tests, v2,,\n,,\n Answer , INPUT ,메모,\n133,ONES,\"가, \"\"나\"\"\",\n130,FIVES,5\" disk\n",
        "input\nONES\n5,5,5,5,5,5,5,5,5,5\n",
    ];
    let cp949 = encoding_rs::EUC_KR.encode(&corpus(templates[5])).0.into_owned();
    for bytes in templates.iter().flat_map(|template| savings(&corpus(template))).chain([cp949]) {
        workdir.write("c.csv", &bytes);
        let rows = workdir.run("run dice-yut --corpus c.csv --solver search -o -").exits(0).rows();
        let found = ["case", "input", "expected"].map(|name| column(&rows, name));
        assert_eq!(found, [["1", "2"], [ONES, FIVES], ["133", "130"]], "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_broken_corpus_gets_its_file_line_and_cause() {
    let workdir = Workdir::new();
    for (template, message) in [
        ("input,note\nONES,a\nFIVES,\"open\nONES,b\n", "c.csv: line 3: a quote opens here and is not closed"),
        ("input,note\nONES,\"open\nFIVES,\"shut\"\n", "c.csv: line 2: a quote opens here and is not closed"),
        ("case,input,answer\n1,ONES,133\n2,FIVES\n", "c.csv: line 3: the row is short"),
        ("case,input,answer\n1,ONES,133,7\n", "c.csv: line 2: \"7\" is past the header's 3 columns"),
        ("title\ncase,input,answer\n1,,133\n", "c.csv: line 3: an answer with no input"),
        ("input,answer,expected\nONES,1,2\n", "c.csv: line 1: columns 2 and 3 could both be the answer"),
        ("1,ONES,133\ncase,input,answer\n2,FIVES,130\n", "c.csv: line 1: a case stands above the header"),
        ("1,ONES,133\n2,FIVES,130\n", "c.csv: line 1: no header with an input column"),
        ("case,input,answer\n", "c.csv: no cases"),
        ("", "c.csv: no cases"),
        ("PK\x03\x04", "c.csv: an .xlsx workbook"),
    ] {
        for line_break in ["\n", "\r\n", "\r"] {
            workdir.write("c.csv", corpus(template).replace('\n', line_break));
            workdir.run("validate dice-yut c.csv").exits(2).says(message);
            workdir.run("run dice-yut --corpus c.csv").exits(2).says(message);
        }
    }
    workdir.write("c.csv", corpus("input\nONES\nFIVES\n"));
    workdir.run("validate tag-chess c.csv").exits(2).says("c.csv: line 2: this is a corpus of dice-yut");
    workdir
        .run("run tag-chess --corpus c.csv")
        .exits(2)
        .says("c.csv: line 2: input")
        .says("this is a case of dice-yut");
    assert_eq!(workdir.list("."), ["c.csv"]);
}

#[test]
fn validate_lists_every_fault_and_only_duplicates_are_harmless() {
    let workdir = Workdir::new();
    workdir.write("c.csv", corpus("input,answer\nONES,133\n1 6 1 1 1 1 1 1 1 1,\nFIVES,131\nONES,133.5\n"));
    workdir
        .run("validate dice-yut c.csv")
        .exits(1)
        .says("invalid: c.csv: line 3: input, column 3: roll 2 is \"6\"")
        .says("wrong answer: c.csv: line 4: expected 130 but got 131")
        .says("wrong answer: c.csv: line 5: the answer \"133.5\" is not a whole number")
        .says("duplicate: c.csv: line 5: the same input as case 1")
        .says("4 cases, 3 answers checked: 1 invalid, 2 wrong answers, 1 duplicate");
    workdir.feed("validate dice-yut -", corpus("input,result\nONES,1\n")).exits(0).says("\"result\" is not read");
    for name in ["input2", "Hidden Input"] {
        for text in [format!("input,{name}\nONES,1\n"), format!(r#"{{"input": "ONES", "{name}": "1"}}"#)] {
            workdir.feed("validate dice-yut -", corpus(&text)).exits(2).says(&format!("\"{name}\" would not be read"));
        }
    }
    workdir.feed("validate dice-yut -", corpus("input\nONES\n ONES\n")).exits(0).says("1 duplicate");
    workdir
        .feed("validate dice-yut - --strict", corpus("ONES\r\n"))
        .exits(1)
        .says("line 1, column 20: not the judge's layout: expected a line break (LF), found a carriage return");
}

#[test]
fn a_report_is_a_corpus_of_its_cases() {
    let workdir = Workdir::new();
    workdir.run("run -n 3 --seed 4 -o both").exits(0);
    for corpus in ["both", "both/cases.csv"] {
        let ran = workdir.run(&format!("run tag-chess --corpus {corpus} --solver plain -o -")).exits(0);
        assert_eq!(column(&ran.rows(), "input"), column(&workdir.run("gen tag-chess -n 3 --seed 4").rows(), "input"));
        assert_eq!(column(&ran.rows(), "seed"), ["4"; 3]);
        ran.says("left out 6 rows for another puzzle (dice-yut)");
    }
    workdir.run("run dice-yut -n 2 --cmd 'echo 238' --rows failures -o failed").exits(1);
    assert_eq!(
        column(&workdir.run("run dice-yut --corpus failed/cases.csv --solver search -o -").exits(0).rows(), "case"),
        ["2"]
    );
    workdir.run("validate tag-chess failed/cases.csv").exits(2).says("line 2: this is a report on dice-yut");
}

#[test]
fn a_folder_is_read_in_natural_order_past_unrelated_files() {
    let workdir = Workdir::new();
    for (name, text) in [
        ("10.in", ONES),
        ("10.out", "133"),
        ("2.in", FIVES),
        ("2.ans", "130\r\n"),
        ("2.out", "130"),
        ("하위 폴더/예제 1.in", ONES),
    ] {
        workdir.write(&format!("t/{name}"), text);
    }
    for name in ["README.md", "a.out", "._2.in", ".git/x.in"] {
        workdir.write(&format!("t/{name}"), "unrelated");
    }
    let rows = workdir.run("run dice-yut --corpus t --solver search -o -").exits(0).rows();
    assert_eq!(column(&rows, "case"), ["2", "10", "하위 폴더/예제 1"]);
    assert_eq!(column(&rows, "verdict"), ["AC", "AC", "REF"]);
    workdir.write("t/2.out", "131");
    workdir.run("validate dice-yut t").exits(0).says("2 answers checked");
    workdir.write("t/2.ANS", "131");
    workdir.run("validate dice-yut t").exits(2).says("t/2.ANS and t/2.ans give different answers");
    workdir.write("t/3.ans", "1");
    workdir.run("validate dice-yut t").exits(2).says("t/3.ans: an answer with no input");
}

#[test]
fn an_endless_stream_is_refused_in_bounded_memory() {
    let workdir = Workdir::new();
    for (stream, message) in [
        ("yes 1", "longer than the limit of 1 MiB"),
        ("cat /dev/zero", "longer than the limit of 1 MiB"),
        ("echo input; cat /dev/zero", "line 2: the row is longer than the limit of 2 MiB"),
        ("echo input; echo '\"'; yes", "is a quote not closed?"),
        ("echo case,input; yes , | tr -d '\\n'", "the row is longer than the limit"),
        ("echo input; yes ''", "empty rows"),
    ] {
        for command in ["validate dice-yut -", "run dice-yut --corpus -"] {
            workdir.shell(&format!("ulimit -v 500000; ({stream}) | puzzlefuzz {command}")).exits(2).says(message);
        }
    }
    workdir.run("solve dice-yut /dev/zero").exits(2).says("longer than the limit of 1 MiB");
}

#[test]
fn a_report_among_the_tests_does_not_hide_them() {
    let workdir = Workdir::new();
    workdir.shell("puzzlefuzz gen dice-yut -n 5 -o t/; puzzlefuzz run dice-yut -n 2 -o t; echo 1 > t/3.ans").exits(0);
    workdir.run("validate dice-yut t").exits(1).says("5 cases").says("t/3.ans");
}

/// A puzzle whose answer is the size of its input, followed by `suffix`.
fn sizing_puzzle(workdir: &Workdir, input: &str, suffix: &str) {
    workdir.write("size", format!("#!/bin/sh\necho $(wc -c){suffix}\n"));
    workdir.write(
        "p.toml",
        format!("name = 'p'\nreference = 'size'\ncompare = 'exact'\ninput = \'\'\'\n{input}\n\'\'\'\n"),
    );
    workdir.shell("chmod +x size").exits(0);
}

#[test]
fn a_puzzle_files_cases_and_answers_survive_other_tools_too() {
    let workdir = Workdir::new();
    workdir.write("word.txt", "2\nhello\ninput\n");
    workdir.write("t/1.in", "1\nhello\n");
    workdir.write("t/1.ans", "8\r\n");
    workdir.write("c.csv", "input,answer\n1 hello,8.0\n");
    sizing_puzzle(&workdir, "n:1..9\nrepeat n:\n    word:[a-z]{5}", "");
    for path in ["word.txt", "t", "c.csv"] {
        workdir.run(&format!("validate p.toml {path}")).exits(0).says("1 case,");
    }
    sizing_puzzle(&workdir, "n:1..9\nrepeat n:\n    word:[a-z]{5}", ".0");
    workdir.run("validate p.toml c.csv").exits(0).says("1 answer checked");
}

#[test]
fn an_omitted_input_is_regenerated_only_if_it_is_the_same() {
    let workdir = Workdir::new();
    sizing_puzzle(&workdir, "a:100..999 * 9000", "");
    workdir.run("run p.toml -n 2 -o r").exits(0);
    assert!(workdir.rows("r/cases.csv")[0]["input"].starts_with("[omitted: "));
    workdir.run("run p.toml --corpus r -o -").exits(0).says("2 AC");
    sizing_puzzle(&workdir, "a:100..999 * 9001", "");
    workdir.run("run p.toml --corpus r -o -").exits(2).says("r/cases.csv: line 2").says("the puzzle has changed");
}

#[test]
fn stress_says_when_inputs_repeat_and_when_a_stored_answer_is_disputed() {
    let workdir = Workdir::new();
    sizing_puzzle(&workdir, "n:1..10", "");
    workdir.write("c.csv", "input,answer\n1,2\n10,2\n");
    let ran = workdir.run("stress p.toml size --corpus c.csv --time 1000s -j 1").exits(2);
    assert_eq!(
        ran.says("the stored answer of case 2").says("Stored answer:\n2\nThe reference's answer:\n3").stdout,
        ""
    );
    workdir.run("stress p.toml size --time 1000s -j 1").exits(0).says("passed 10 cases").says("every valid input");
}

#[test]
fn answers_are_found_under_their_usual_names_in_csv_and_json() {
    let workdir = Workdir::new();
    for template in [
        "input,expected_output\nONES,133\nFIVES,131\n",
        "Test Input;Expected Output;Output\nONES;133;0\nFIVES;131;0\n",
        "stdin,output\nONES,133\nFIVES,131\n",
        "{\"input\":\"ONES\\n\",\"output\":\"133\\n\"}\n\n{\"Input\":\"FIVES\",\"more\":[{}],\"expected\":131}\n",
        "[\n{\"input\": \"ONES\", \"output\": \"133\"},\n{\"input\": \"FIVES\", \"output\": \"131\"}\n]\n",
    ] {
        let text = corpus(template);
        for bytes in [text.replace('\n', "\r\n").into_bytes(), utf16(&format!("\u{feff}{text}"), false)] {
            workdir.feed("validate dice-yut -", bytes).exits(1).says("2 answers checked").says("130 but got 131");
        }
    }
    for (template, message) in [
        ("{\"input\":\"ONES\"}\n{\"input\":\"FIVES\"\n", "c.jsonl: line 2, column"),
        ("{\"question\":\"ONES\"}\n", "the object has no \"input\""),
        ("{\"input\":\"ONES\",\"output\":[133]}\n", "expected a string"),
        ("\n", "c.jsonl: no cases"),
    ] {
        workdir.write("c.jsonl", corpus(template));
        workdir.run("validate dice-yut c.jsonl").exits(2).says(message);
    }
}
