// Before Electron 42.3, the frames of a sandboxed preload name no file, and count the line and the
// indent of the function that Electron wraps it in.

const UNNAMED = /^(\s+at (?!eval |.*\(eval ).*?)<anonymous>:(\d+):(\d+)(\)?)$/gm

export function namePreloadFrames(stack: string, path: string): string {
  return stack.replace(UNNAMED, (_, before, line, column, after) => {
    return `${before}${path}:${line - 1}:${line === '2' ? column - 2 : column}${after}`
  })
}
