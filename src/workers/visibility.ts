import { dirname, isAbsolute, join, resolve } from 'node:path';
import { agentLogins } from '../agents/footprint.ts';
import { findProgram, follow, isWithin, realName } from '../process/paths.ts';
import type { Env, Occupant, Site } from './site.ts';

const PRIVATE_IN_HOME = [
  '.ssh',
  '.gnupg',
  '.git-credentials',
  '.config/git/credentials',
  '.config/gh',
  '.aws',
  '.azure',
  '.config/gcloud',
  '.config/doctl',
  '.oci',
  '.kube',
  '.terraform.d/credentials.tfrc.json',
  '.vault-token',
  '.docker',
  '.colima',
  '.orbstack/run',
  '.rd/docker.sock',
  '.1password',
];
/** A socket can be connected to on a read-only mount, and these start processes outside the sandbox. */
const SOCKETS = [
  '/run/docker.sock',
  '/var/run/docker.sock',
  '/run/docker',
  '/run/containerd',
  '/run/podman',
  '/run/dbus',
  '/run/systemd/private',
  '/run/user',
  '/run/WSL',
];
const NAMES_A_PRIVATE_PATH = [
  'SSH_AUTH_SOCK',
  'DOCKER_HOST',
  'DOCKER_CONFIG',
  'XDG_RUNTIME_DIR',
  'GNUPGHOME',
  'KUBECONFIG',
  'AWS_SHARED_CREDENTIALS_FILE',
  'AWS_WEB_IDENTITY_TOKEN_FILE',
  'AZURE_CONFIG_DIR',
  'CLOUDSDK_CONFIG',
  'GOOGLE_APPLICATION_CREDENTIALS',
];

/** The user's credentials and sockets. `inherited` is the user's own environment. */
export function privatePaths(who: Occupant, inherited: Env): string[] {
  const named = NAMES_A_PRIVATE_PATH.flatMap((name) => inherited[name]?.replace(/^unix:\/\//, '').split(':') ?? []);
  // Private registries read .netrc.
  const inHome = who.role === 'setup' ? PRIVATE_IN_HOME : [...PRIVATE_IN_HOME, '.netrc'];
  return [
    ...SOCKETS,
    ...inHome.map((path) => join(inherited.HOME ?? '/', path)),
    ...named.filter((path) => /^\/[^/]+\/./.test(path)),
    ...(who.role === 'agent' ? [] : agentLogins(inherited)),
  ];
}

/** An absolute path, quoted or bare. One that is about to be written belongs in the private /tmp. */
const PATH_IN_COMMAND =
  /(?<!(?:>|\s-o|\btee)\s*["']?)(?:(?<=')\/[^']*(?=')|(?<=")\/[^"]*(?=")|(?<![\w.$}/-])\/(?:\\.|[^\s"'`;&|<>():,])+)/g;

/** What the occupant needs from the real /tmp, which the private one would cover. Never uncovers anything in `hidden`. */
export function neededFromTmp(who: Occupant, env: Env, hidden: string[]): string[] {
  const words = who.role === 'agent' ? [...who.agent.command, ...who.agent.args] : [who.command];
  const inCommand = words.flatMap((word) => [
    word,
    ...(word.match(PATH_IN_COMMAND) ?? []).map((path) => path.replace(/\\(.)/g, '$1')),
  ]);
  const inEnvironment = Object.values(env).flatMap((value) => [value, ...value.split(/[\s:=]/)]);
  const tmp = realName('/tmp');
  const isInTmp = (path: string) => path.startsWith('/tmp/') || path.startsWith(`${tmp}/`);

  // A script needs the files beside it, and a program those beside its bin folder.
  const wanted = [
    ...inCommand.filter(isInTmp).flatMap(withSurroundings),
    ...inEnvironment.filter(isInTmp),
    ...(env.PATH ?? '').split(':').filter(isInTmp).flatMap(withSurroundings),
  ];
  return [...new Set(wanted.map((path) => resolve(path)))].filter((path) => {
    const found = follow(path);
    return found && found.real !== tmp && !hidden.some((each) => isWithin(path, each) || isWithin(found.real, each));
  });
}

function withSurroundings(path: string): string[] {
  const found = follow(path);
  const folder = found?.isFolder ? found.real : dirname(found?.real ?? path);
  const installation = /^(.*?\/node_modules)(\/|$)/.exec(folder)?.[1] ?? folder.replace(/\/(bin|shims)$/, '');
  return [path, folder, installation];
}

/** The agent's program and scripts, which must stay visible even in a hidden folder such as node_modules. */
export function programOf([program = '', ...rest]: string[], site: Site, env: Env): string[] {
  const found = isAbsolute(program) ? program : findProgram(program, env.PATH);
  return (
    [found ?? '', ...rest]
      // A link in the workspace is the agent's own, and must not choose what it gets to see.
      .filter((word) => isAbsolute(word) && !isWithin(word, site.workspace) && follow(word)?.isFolder === false)
      .flatMap(withSurroundings)
      .filter((path) => !['', '/', '/tmp'].includes(path))
  );
}
