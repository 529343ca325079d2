fn main() -> std::process::ExitCode {
    jms_sandbox::cli::main()
}
