fn main() -> std::process::ExitCode {
    emberline::app::main()
}
