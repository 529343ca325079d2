fn main() {
    jms_sandbox::bench::main();
}
