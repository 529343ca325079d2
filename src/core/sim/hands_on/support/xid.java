static final java.util.Map<String, Xid> XIDS = new java.util.HashMap<>();

static Xid xid(String name) {
    return XIDS.computeIfAbsent(name, key -> new Xid() {
        public int getFormatId() { return 1; }
        public byte[] getGlobalTransactionId() { return key.getBytes(); }
        public byte[] getBranchQualifier() { return new byte[] {1}; }
    });
}
