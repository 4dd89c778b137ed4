use super::*;
use crate::exec::{Exchange, Policy, Sandbox};

fn script(command: &str) -> Program {
    let policy = Policy::new(&Sandbox::default()).unwrap();
    Program { cold: Launch::new(policy).with(["/bin/sh", "-c", command]), ..Program::default() }
}

fn shell(command: &str) -> Runner {
    let program = script(command);
    let bounds = Bounds { cpu: Duration::from_secs(30), memory_bytes: 64 << 20, output_bytes: 1000 };
    Runner::new("sh".into(), program, bounds)
}

#[test]
fn only_this_runs_files_are_collected() {
    let runner = shell("read n; [ $n = 0 ] || for f in out ../up sub/out; do head -c $n /dev/zero > $f; done");
    let collect = &["out", "../up", "sub/out"];
    let run = |stdin| runner.cold(Job { stdin, collect, ..Job::default() }, Sharing::Shared).unwrap();
    assert_eq!(run(b"2").collected, vec![Some(vec![0; 2]); 3]);
    assert_eq!(run(b"0").collected, [None, None, None]);
    let flood = run(b"5000");
    assert_eq!((flood.ending, &flood.collected[0]), (Ending::OverOutput, &Some(vec![0; 1000])));
}

#[test]
fn a_job_may_tighten_the_time_limit() {
    let job = Job { cpu_limit: Some(Duration::from_millis(20)), ..Job::default() };
    let run = shell("while :; do :; done").cold(job, Sharing::Shared).unwrap();
    assert!(run.ending.is_timeout() && run.usage.cpu < Duration::from_secs(20), "{run:?}");
}

fn run(command: &str, stdin: &[u8]) -> Run {
    let program = script(command);
    let bounds = Bounds { cpu: Duration::from_secs(30), memory_bytes: 64 << 20, output_bytes: 64 << 20 };
    // A slot from the pool could be older than the test's own memory.
    let mut slot = Slot::new().unwrap();
    let job = Job { stdin, ..Job::default() };
    slot.run_cold(Task { program: &program, job, bounds, overtime: Duration::ZERO, folder: None }).unwrap()
}

#[test]
fn peak_memory_is_the_programs_own_under_a_large_parent() {
    let one_block = vec![1_u8; 100 << 20];
    let small_blocks: Vec<_> = (0..50_000).map(|_| vec![1_u8; 1000]).collect();
    let peak_kib = run(":", b"").usage.peak_kib;
    std::hint::black_box((one_block, small_blocks));
    assert!((100..10 << 10).contains(&peak_kib), "{peak_kib} KiB");
}

#[test]
fn a_large_input_may_be_copied_to_both_streams_or_ignored() {
    let input: Vec<u8> = (0..5 << 20).map(|index| (index % 251) as u8).collect();
    let copied = run("tee /dev/stderr", &input);
    assert!(copied.stdout == input);
    assert!(copied.stderr.len() < 100_000 && copied.stderr.ends_with(&input[input.len() - 1000..]));
    assert_eq!(run(":", &input).ending, Ending::Exited(0));
}

fn converse(program: &str, peer: &str, record: bool) -> Interaction {
    let peer_job = Job { collect: &["verdict"], ..Job::default() };
    let recording = if record { Recording::Whole } else { Recording::Off };
    let mut program = shell(program);
    program.bounds.output_bytes = 256 << 20;
    program.interact(Job::default(), &shell(peer), peer_job, Sharing::Shared, recording).unwrap()
}

#[test]
fn a_flood_is_the_programs_fault_but_a_peers_own_excess_is_not() {
    // `tail` keeps the one endless line in memory.
    for recording in [Recording::Off, Recording::IfShort] {
        let done =
            shell("cat /dev/zero").interact(Job::default(), &shell("tail"), Job::default(), Sharing::Shared, recording);
        let done = done.unwrap();
        assert_eq!((done.first, done.run.ending), (Side::Program, Ending::OverOutput));
    }
    let done = converse("while :; do echo 1; read a; done", "tail /dev/zero", false);
    assert_eq!((done.first, done.peer.ending), (Side::Peer, Ending::OverMemory));
}

#[test]
fn a_recording_that_must_be_short_stops_an_endless_exchange() {
    let (program, peer) = (shell("while read a; do echo 2; done"), shell("while echo 1 && read a; do :; done"));
    let done = program.interact(Job::default(), &peer, Job::default(), Sharing::Shared, Recording::IfShort).unwrap();
    assert_eq!((done.run.ending, done.deadlock, done.exchange.is_long()), (Ending::OverWall, false, true));
    assert_eq!(done.exchange.omitted_bytes, 0);
}

#[test]
fn an_exchange_is_recorded_in_order() {
    let (program, peer) = ("read a; echo $((a + 1)); read b; echo $b$b", "echo 1; read a; echo x$a; cat > verdict");
    for record in [false, true] {
        let done = converse(program, peer, record);
        assert_eq!([done.run.ending, done.peer.ending], [Ending::Exited(0); 2]);
        assert_eq!((done.first, done.deadlock), (Side::Program, false));
        assert_eq!(done.peer.collected, [Some(b"x2x2\n".to_vec())]);
        let said: Vec<_> = done.exchange.start.iter().map(|message| (message.from, &message.bytes[..])).collect();
        let all: [(_, &[u8]); 4] =
            [(Side::Peer, b"1\n"), (Side::Program, b"2\n"), (Side::Peer, b"x2\n"), (Side::Program, b"x2x2\n")];
        assert_eq!(said, if record { &all[..] } else { &[] });
    }
}

#[test]
fn a_long_exchange_loses_its_middle() {
    let Exchange { start, omitted_bytes, end } =
        converse("echo a; head -c 999996 /dev/zero; echo z", ":", true).exchange;
    assert!(start[0].bytes.starts_with(b"a\n") && end[0].bytes.ends_with(b"z\n"));
    assert_eq!((start[0].bytes.len() + end[0].bytes.len(), omitted_bytes), (65536, 1_000_000 - 65536));
}

#[test]
fn a_side_that_reacts_to_the_others_end_is_never_first() {
    for record in [false, true].repeat(10) {
        let done = converse("read a; kill -SEGV $$", "echo 1; read a || exit 1", record);
        assert_eq!(
            (done.first, done.run.ending, done.peer.ending),
            (Side::Program, Ending::Signaled(11), Ending::Exited(1))
        );
        let done = converse("echo 1; read a || exit 3", "read a; exit 1", record);
        assert_eq!((done.first, done.peer.ending), (Side::Peer, Ending::Exited(1)));
    }
}

#[test]
fn writing_to_a_side_that_has_ended_does_no_harm() {
    let done = converse(":", "cat; head -c 1000000 /dev/zero", false);
    assert_eq!((done.first, done.peer.ending), (Side::Program, Ending::Exited(0)));
}

#[test]
fn a_rejected_program_is_not_awaited() {
    let done = converse("while :; do :; done", "exit 1", false);
    assert_eq!((done.first, done.run.ending, done.deadlock), (Side::Peer, Ending::OverWall, false));
}

#[test]
fn closing_an_output_on_purpose_is_no_deadlock() {
    let done = converse("wc -l", "echo; echo; exec >&-; read n; exit $((n + 40))", false);
    assert_eq!((done.run.ending, done.peer.ending, done.deadlock), (Ending::Exited(0), Ending::Exited(42), false));
}

#[test]
#[cfg(target_os = "linux")]
fn a_deadlock_is_told_from_a_sleeper_and_is_not_waited_out() {
    if os::Server::is_supported() {
        for record in [false, true] {
            let done = converse("read a", "read a", record);
            assert_eq!((done.first, done.run.ending, done.deadlock), (Side::Program, Ending::OverWall, true));
            assert!(done.run.wall < Duration::from_secs(30));
        }
        let short = Job { cpu_limit: Some(Duration::from_millis(50)), ..Job::default() };
        let (reader, sleeper) = (shell("read a"), shell("exec sleep 1000"));
        for (program, peer, culprit) in [(&sleeper, &reader, Side::Program), (&reader, &sleeper, Side::Peer)] {
            let done = program.interact(short, peer, short, Sharing::Shared, Recording::Off).unwrap();
            assert_eq!((done.first, done.deadlock), (culprit, false));
        }
    }
}
