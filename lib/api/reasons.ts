/*
 * A reason goes beside a message, as in Kubernetes' `metav1.Condition`. Code tests the reason and
 * never the message, which may be reworded. docs/api.md describes each one.
 */

/** Why a cluster, or its etcd, gave no usable answer. */
export type FailureReason =
  | 'ConnectionFailed'
  | 'ConnectionRefused'
  | 'HostNotFound'
  | 'NoRouteToHost'
  | 'ProxyFailed'
  | 'NotTls'
  | 'CertificateUntrusted'
  | 'CertificateExpired'
  | 'CertificateNameMismatch'
  | 'Timeout'
  | 'Unauthorized'
  | 'CredentialsUnavailable'
  | 'PluginFailed'
  | 'PluginNotInstalled'
  | 'Forbidden'
  | 'NotFound'
  | 'Expired'
  | 'TooManyRequests'
  | 'ServerError'
  | 'WebhookFailed'
  | 'NotKubernetes'
  | 'Misconfigured'
  | 'ClusterReplaced'
  | 'ProcessSuspended'
  | 'WorkerRestarting';

/** Why the values of a field path, a join or usage are missing or old. */
export type KeyReason =
  | 'ReadingField'
  | 'FieldNotFound'
  | 'WaitingForJoin'
  | 'JoinIncomplete'
  | 'WaitingForUsage'
  | 'NoMetrics'
  | 'UsageFailed'
  | 'UsageOutdated'
  | 'KeyNotPermitted';

/** Why a cluster's line in the coverage has its state. */
export type CoverageReason =
  | FailureReason
  | KeyReason
  | 'Connecting'
  | 'SigningIn'
  | 'Listing'
  | 'CatchingUp'
  | 'WaitingForWatch'
  | 'WaitingForCrds'
  | 'WaitingForRegistries'
  | 'WaitingForRules'
  | 'WaitingForControllers'
  | 'FindingNamespaces'
  | 'Polling'
  | 'DiscoveryFailed'
  | 'NotServed'
  | 'NotCached'
  | 'NotSelected'
  | 'Evicted'
  | 'Paused'
  | 'NamespacesForbidden'
  | 'ObjectsSkipped'
  | 'ControllerFailing'
  | 'ShardUnavailable'
  | 'CheckingPermissions'
  | 'PermissionsUnchecked'
  | 'NotPermitted'
  | 'CauseHidden';

/** A cause of an API error that is more exact than its code. */
export type ErrorReason =
  | FailureReason
  | 'PermissionsUnchecked'
  | 'AlreadyExists'
  | 'NoShell'
  | 'NotRunning'
  | 'ConnectionLost';
