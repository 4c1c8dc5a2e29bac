export async function buildTesting() {}
