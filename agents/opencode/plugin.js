// Bezel's plugin for opencode. It passes events to the hook and does as the hook answers; it holds no policy.
// "bezel uninstall opencode" removes it.
import { execFile, spawn } from "node:child_process"
import { existsSync } from "node:fs"
import { basename, join } from "node:path"
import { setTimeout as sleep } from "node:timers/promises"

const hook = "bezel-hook"
// Under --auto opencode answers its own request within about a tenth of a second.
const graceMilliseconds = 200
const abortMilliseconds = 2000

// The shell that opencode would take.
const usualShell = (configured) => {
  const folders = (process.env.PATH ?? "").split(":").filter((folder) => folder.startsWith("/"))
  return [configured, process.env.SHELL, process.platform === "darwin" ? "/bin/zsh" : "bash", "/bin/sh"]
    .filter((shell) => shell && !["fish", "nu"].includes(basename(shell)))
    .flatMap((shell) => (shell.startsWith("/") ? [shell] : folders.map((folder) => join(folder, shell))))
    .find(existsSync)
}

// The hook prints nothing while the sandbox is off.
const wrapperOf = (shell, directory) =>
  new Promise((resolve) => {
    const done = (error, output) => resolve(error ? "" : output.trim())
    execFile(hook, ["--sandbox", "wrap", directory, shell], { timeout: 10000 }, done).stdin?.end()
  }).catch(() => "")

export const Bezel = async ({ client, directory, worktree }) => {
  const parents = new Map() // session → the session that started it
  const calls = new Map() // call → its tool and arguments, which a request leaves out
  const open = new Map() // request → { session, rejection }
  const variables = new Map() // call → what its shell must be given; kept past an interrupt, in case it starts after all
  const hooks = new Set()
  let settings, wrapper
  // For a shell that is missing, opencode takes another without a word.
  const shell = () => (wrapper && settings.shell === wrapper && existsSync(wrapper) ? "wrapped" : "bare")
  const quietly = (work) => Promise.resolve().then(work).catch(() => {})
  const root = (session) => (parents.has(session) ? root(parents.get(session)) : session)

  // A hook that fails or prints nothing gives no decision.
  const send = (session, message, request) =>
    new Promise((resolve) => {
      const child = spawn(hook, ["opencode"], { stdio: ["pipe", "pipe", "ignore"] })
      const running = { session, request, child }
      const chunks = []
      const finish = () => {
        hooks.delete(running)
        let answer = {}
        try {
          answer = JSON.parse(Buffer.concat(chunks).toString())
        } catch {}
        if (answer.notice) quietly(() => client.tui.showToast({ body: { message: answer.notice, variant: "info" } }))
        resolve(running.withdrawn ? { withdrawn: true } : answer)
      }
      hooks.add(running)
      child.on("error", finish).on("close", finish)
      child.stdout.on("data", (chunk) => chunks.push(chunk))
      child.stdin.on("error", () => {}).end(JSON.stringify({ ...message, directory, worktree, root: root(session), shell: shell() }))
    }).catch(() => ({}))

  const withdraw = (matches) => {
    for (const running of hooks) {
      if (matches(running)) (running.withdrawn = true), running.child.kill()
    }
  }

  const reply = (id, session, body) =>
    quietly(() =>
      client._client?.post
        ? client._client.post({ url: `/permission/${id}/reply`, body, headers: { "Content-Type": "application/json" } })
        : client.postSessionIdPermissionsPermissionId({ path: { id: session, permissionID: id }, body: { response: body.reply } }),
    )
  const abort = (session) => quietly(() => client.session.abort({ path: { id: root(session) } }))

  // One rejection rejects all of a session's open requests, so it waits until nothing else is left to answer.
  const rejectWhenAlone = async (session) => {
    const requests = [...open].filter(([, request]) => request.session === session)
    if (requests.length === 0 || requests.some(([, request]) => !request.rejection)) return
    for (const [id] of requests) open.delete(id)
    const message = [...new Set(requests.map(([, request]) => request.rejection))].join("\n")
    await reply(requests[0][0], session, { reply: "reject", message })
  }

  const asked = async (event) => {
    const { id, sessionID: session, tool } = event.properties
    if (open.has(id)) return
    open.set(id, { session })
    await sleep(graceMilliseconds)
    if (!open.has(id)) return
    const answer = await send(session, { ...event, ...calls.get(tool?.callID) }, id)
    if (!open.has(id) || !answer.reply) return
    if (answer.reply === "once" || answer.abort) {
      variables.set(tool?.callID, answer.env)
      open.delete(id)
      // A stop carries no message: with one, the model would go on until the abort arrived.
      await reply(id, session, { reply: answer.reply })
      if (answer.abort) return abort(session)
    } else {
      open.get(id).rejection = answer.message
    }
    await rejectWhenAlone(session)
  }

  const handle = async (event) => {
    const { info, requestID } = event.properties ?? {}
    const session = event.properties?.sessionID ?? info?.id
    const plain = { type: event.type, properties: { sessionID: session, requestID } }
    switch (event.type) {
      case "permission.asked":
        return asked(event)
      case "permission.replied":
        if (!open.delete(requestID)) return
        await send(session, plain)
        withdraw((running) => running.request === requestID)
        return rejectWhenAlone(session)
      case "session.created":
        if (info?.parentID) return parents.set(session, info.parentID)
        return send(session, plain)
      case "session.idle":
      case "session.deleted":
        withdraw((running) => running.session === session)
        for (const [id, request] of open) if (request.session === session) open.delete(id)
        for (const [id, call] of calls) if (call.input.sessionID === session) calls.delete(id)
        return send(session, plain)
    }
  }

  return {
    event: async ({ event }) => void quietly(() => handle(event)),
    config: async (config) => {
      if (wrapper && config.shell === wrapper) return
      settings = config
      wrapper = await wrapperOf(usualShell(config.shell), directory)
      if (wrapper) config.shell = wrapper
    },
    "chat.message": async ({ sessionID }, { parts }) => {
      const prompt = parts.filter((part) => part.type === "text" && !part.synthetic).map((part) => part.text).join(" ").slice(0, 1000)
      await send(sessionID, { type: "chat.message", properties: { sessionID }, prompt })
    },
    "shell.env": async ({ callID }, output) => {
      const given = callID && variables.get(callID)
      if (given?.BEZEL_TICKET && shell() !== "wrapped") throw new Error("Bezel's sandbox has lost its shell, so the command was not run.")
      Object.assign(output.env, given)
    },
    dispose: async () => withdraw(() => true),
    "tool.execute.before": async (input, { args }) => {
      const call = { input, output: { args } }
      calls.set(input.callID, call)
      const answer = await send(input.sessionID, { type: "tool.execute.before", ...call })
      // The abort must land before the model hears of the error, but it may itself be waiting for this call to end.
      if (answer.abort) await Promise.race([abort(input.sessionID), sleep(abortMilliseconds)])
      if (answer.withdrawn) throw new Error("The call was interrupted.")
      if (answer.reply === "reject") throw new Error(answer.message)
      variables.set(input.callID, answer.env)
    },
    "tool.execute.after": async (input, output) => {
      const call = calls.get(input.callID)
      const result = variables.get(input.callID) ? String(output?.output).slice(-32768) : undefined
      variables.delete(input.callID)
      if (!calls.delete(input.callID)) return
      const { context } = await send(input.sessionID, { type: "tool.execute.after", ...call, result })
      if (context && typeof output?.output === "string") output.output += `\n\n${context}`
    },
  }
}
