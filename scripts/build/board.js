export async function buildBoard() {}
