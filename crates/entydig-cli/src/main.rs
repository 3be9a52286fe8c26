fn main() -> std::process::ExitCode {
    entydig_cli::run(std::env::args_os()).into()
}
