import {
  Bell,
  Box,
  Boxes,
  CalendarClock,
  Copy,
  Database,
  FileText,
  Folder,
  Globe,
  HardDrive,
  KeyRound,
  Layers,
  type LucideIcon,
  Server,
  Shapes,
  SquareCheckBig,
  Waypoints,
} from 'lucide-react';

const ICONS = new Map<string, LucideIcon>([
  ['pods', Box],
  ['deployments.apps', Layers],
  ['statefulsets.apps', Database],
  ['daemonsets.apps', Boxes],
  ['replicasets.apps', Copy],
  ['jobs.batch', SquareCheckBig],
  ['cronjobs.batch', CalendarClock],
  ['services', Waypoints],
  ['ingresses.networking.k8s.io', Globe],
  ['persistentvolumeclaims', HardDrive],
  ['configmaps', FileText],
  ['secrets', KeyRound],
  ['namespaces', Folder],
  ['nodes', Server],
  ['events', Bell],
]);

export function kindIcon(id: string): LucideIcon {
  return ICONS.get(id) ?? Shapes;
}
