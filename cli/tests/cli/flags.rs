//! Programs rely on the flags, so these lists may only grow.

use std::collections::BTreeSet;

use crate::support::run;

const GAMES: &str = "-x --format --columns --root --no-parent --skip-rows --max-game-size --max-nodes --server --tls --tls-ca --tls-cert \
    --tls-key --tls-server-name --token-file --compression --timeout --connect-timeout --retry-for";
const SOLVE: &str = "-y -n --moves --opening --top --line --board --json --draw --svg";
const PLAY: &str = "--as --nodes --seed";
const GENERATE: &str = "--count --nodes --shape --seed --format";
const HEALTH: &str =
    "--server --tls --tls-ca --tls-cert --tls-key --tls-server-name --connect-timeout";
const SERVE: &str = "--listen --metrics-listen --log-format --log-level --tls-cert --tls-key \
    --tls-client-ca --token-file --allow-anonymous --max-nodes --max-listed-moves \
    --max-message-size --memory-budget --stall-timeout --max-connections --max-streams \
    --drain-timeout --allow-plaintext --max-connection-age --max-memory --log-slow --allow-origin";

#[test]
fn each_command_has_exactly_its_promised_flags() {
    for (command, lists) in [
        ("solve", &[SOLVE, GAMES][..]),
        ("play", &[PLAY, GAMES]),
        ("generate", &[GENERATE]),
        ("serve", &[SERVE]),
        ("health", &[HEALTH]),
    ] {
        let help = run(&[command, "--help"], "").stdout;
        // A flag's description is indented further.
        let entries = help.lines().filter(|line| !line.starts_with(&" ".repeat(7)));
        let words = entries.filter_map(|line| line.split_whitespace().next());
        let shown: BTreeSet<_> =
            words.filter(|&word| word.starts_with('-') && word != "-h,").collect();
        assert_eq!(shown, lists.iter().flat_map(|list| list.split(' ')).collect(), "{command}");
    }
}
