// The contracts of release 0.1.0.
import type { Build } from "../builds.ts";

export const VERSION_1: Build = {
  runtime: {
    Covenant: {
      size: 21753,
      hash: "0xe4d547ab2933a89a54a4974b2e47c59fad5834c429e45d8be1bec15e2847374d",
      links: {
        Controls: [601, 774, 2354, 7428, 8131, 8477, 8743, 9162, 9299, 9791, 11724, 13767, 14141],
        Grants: [1591, 15012],
        Mandates: [1279, 2511, 9496],
        Signatures: [7285, 21217],
        Trades: [1030, 14553],
        Wallets: [8284, 9936, 10440, 13608, 13982],
      },
      immutables: [[537, 961, 1366, 2593, 5387, 8372, 8692, 10027, 13858, 14477, 17942], [9432]],
    },
    Vault: {
      size: 3889,
      hash: "0xc33401bc4920c58b686303f603aab73b2880579697126618889363eeeb7b3b3d",
      links: {},
      immutables: [[289, 949, 1207, 1305, 2361, 2561]],
    },
    Oracle: {
      size: 1670,
      hash: "0x3477963ed0f43f00a43af1c7800611f5f1bcdc918d065b42b238d6eed2c3016d",
      links: {},
      immutables: [[143, 597]],
    },
    Controls: {
      size: 6860,
      hash: "0x2f69aeaa420cee10896d7f286ce1a00683cdc48b3377cf2f6407f460cf6f4e17",
      links: {},
      immutables: [[7]],
    },
    Grants: {
      size: 5341,
      hash: "0x70032c142cf96f215b455d7aa7058595f978d86b7a279da25b012d29f72d078b",
      links: {},
      immutables: [[7]],
    },
    Mandates: {
      size: 10706,
      hash: "0x5dbf17cb22b5f443685850c38b5a9ec98ad8cb5dfae3483057028613c96de0cf",
      links: {},
      immutables: [[7]],
    },
    Signatures: {
      size: 777,
      hash: "0x34945dc42e69170436d1ce4d0e7ccc5aaa61ae227c388264a6d82b7c5412a3b5",
      links: {},
      immutables: [],
    },
    Trades: {
      size: 12397,
      hash: "0x2c77d6944de1222907203b6d008861ec7be16be4ef4ea050604d7b786fbc0333",
      links: { Signatures: [3533] },
      immutables: [[170]],
    },
    Wallets: {
      size: 5809,
      hash: "0xacfad4558409890fb790fadbb6c6cc66268a9981d8798d4b353fb574809cb1e1",
      links: {},
      immutables: [[7]],
    },
  },
  creation: {
    Covenant: {
      size: 26782,
      hash: "0xdd7885f4bcf5ca192c8351be903bf8410c45f9b0e15b3612e88b4136d10e4cc1",
      links: {
        Controls: [1666, 1839, 3419, 8493, 9196, 9542, 9808, 10227, 10364, 10856, 12789, 14832, 15206],
        Grants: [2656, 16077],
        Mandates: [2344, 3576, 10561],
        Signatures: [8350, 22282],
        Trades: [2095, 15618],
        Wallets: [9349, 11001, 11505, 14673, 15047],
      },
      immutables: [],
    },
  },
};
